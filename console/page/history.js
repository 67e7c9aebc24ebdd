// The panel of snapshots, forks and the latest commits.
import {ask} from './api.js';
import {button, entry, fill, h, list, load, muted, paged, section} from './dom.js';
import * as format from './format.js';
import {goTo} from './map.js';
import {nameOf, titleOf} from './moments.js';
import {openPanel} from './panel.js';
import {announce, change, known, on, shown, view} from './state.js';
import {loadTimeline} from './timeline.js';

const POINTS_AT_FIRST = 8;

/** @param {string} label @param {'POST snapshot' | 'POST fork'} route @param {string} done */
function naming(label, route, done) {
  const input = h('input', {required: true, name: route.split(' ')[1], maxLength: 255});
  const out = h('div', 'stack');
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    load(out, ask(route, {...shown(), name: input.value.trim()}).then(() => {
      input.value = '';
      announce('stale');
      return [h('p', 'good', done)];
    }));
  };
  return h('form', {className: 'stack', onsubmit},
    h('div', 'row ends', h('label', '', label, input), h('button', '', 'Create')), out);
}

/** @param {Point} point */
function pointEntry(point) {
  const detail = [point.author, point.partial && 'the save looked incomplete'].filter(Boolean);
  const row = entry(titleOf(point), format.time(point.time), detail.join(' · '),
    () => change({at: point.revision}));
  if (point.kind !== 'snapshot') return row;
  const remove = button('×', () => {
    if (!window.confirm(`Delete the snapshot “${point.name}” for good?`)) return;
    load(row, ask('DELETE snapshot', {name: point.name}).then(() => {
      announce('stale');
      return [];
    }));
  }, 'icon');
  remove.setAttribute('aria-label', `Delete ${point.name}`);
  row.append(remove);
  return row;
}

/** @param {Commit} commit */
function commitEntry({author, event, changes, time, revision, before, place}) {
  const detail = [changes > 0 && format.plural(changes, 'change'), event].filter(Boolean);
  return entry(author || 'No name', format.time(time), detail.join(' · '), () => {
    known.times.set(revision, time);
    change({at: revision, vs: before || null});
    if (place) goTo(place[0], place[2]);
  });
}

export function openHistory() {
  openPanel('History', (closed) => {
    const [points, commits, subject] = [h('div', 'stack'), h('div'), muted('')];

    function show() {
      load(points, loadTimeline().then(() => {
        const entries = known.points.map(pointEntry);
        return [
          list(entries.slice(0, POINTS_AT_FIRST), 'There are none yet.'),
          entries.length > POINTS_AT_FIRST &&
            button(`Show all ${entries.length}`, () => fill(points, list(entries, ''))),
        ];
      }));
      fill(commits, paged(async (at) => {
        const page = await ask('GET commits', {world: view.world, at});
        return [page.commits.map(commitEntry), page.next];
      }, 'History has no more.'));
    }

    const showSubject = () => subject.textContent = `Of the moment shown: ${nameOf(view.at)}.`;
    on(['stale'], show, closed);
    on(['at'], showSubject, closed);
    show();
    showSubject();
    return [
      section('Snapshots and restore points', points),
      section('Keep or copy', subject,
        naming('New snapshot', 'POST snapshot', 'It stays until it is deleted.'),
        naming('New fork of this world', 'POST fork', 'It is in the list of worlds.')),
      section('Commits', commits),
    ];
  }, 'history');
}
