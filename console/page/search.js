// Finds players, items and blocks, and marks them on the map.
import {ask} from './api.js';
import {openCell} from './cell.js';
import {entry, facts, fill, h, list, load, muted, problem, section} from './dom.js';
import * as format from './format.js';
import {goTo, middleOf} from './map.js';
import {marks, openPanel} from './panel.js';
import {openPlayer, playerEntry} from './players.js';
import {known, on, shown, view} from './state.js';

const MOST_MARKED = 5000;
const MOST_LISTED = 50;

/** @param {Place} place */
function visit([x, y, z]) {
  goTo(x, z);
  openCell(x, z, y);
}

/** @param {Place} place @param {string} text @param {string} fillColor @param {() => void} open */
function mark([x, , z], text, fillColor, open) {
  const style = {radius: 6, color: '#fff', weight: 2, fillColor, fillOpacity: 1};
  L.circleMarker(middleOf(x, z), {...style, bubblingMouseEvents: false})
    .bindTooltip(h('span', '', text)).on('click', open).addTo(marks);
}

/** @param {string[]} unread */
const gaps = (unread) => unread.slice(0, 3).map((why) => h('p', 'problem', `Not searched: ${why}`));

/** @param {Stack[]} stacks */
function totalsOf(stacks) {
  /** @type {Map<string, number>} */
  const totals = new Map();
  for (const {id, quantity} of stacks) totals.set(id, (totals.get(id) || 0) + quantity);
  return totals.size > 0 && facts([...totals].sort((a, b) => b[1] - a[1]).slice(0, MOST_LISTED)
    .map(([id, quantity]) => [id, format.number(quantity)]));
}

/** @param {string} name @param {AbortSignal} closed */
async function findItems(name, closed) {
  const subject = {...shown(), name};
  const stored = await ask('GET items', subject);
  const filed = await ask('GET filed-items', subject).catch((error) =>
    ({holders: [], count: 0, totals: [], unread: [`players, as ${error.message}`]}));
  if (closed.aborted) return [];
  const holders = [...stored.holders, ...filed.holders].sort((a, b) => b.quantity - a.quantity);
  const count = stored.count + filed.count;
  const entries = holders.map(({kind, name, place, quantity, group = '', player}) => {
    const title = name || (kind === 'block entity' ? 'Container' : kind);
    const open = player ? () => openPlayer({group, player, name}) :
      place ? () => visit(place) : undefined;
    if (place && open && !player) mark(place, `${title}: ${quantity}`, '#f59e0b', open);
    return entry(title, format.number(quantity), player ? 'Player' : format.place(place), open);
  });
  return [
    totalsOf([...stored.totals, ...filed.totals]),
    list(entries.slice(0, MOST_LISTED), 'No item has that name.'),
    count > MOST_LISTED && muted(`Those that hold most, of ${format.number(count)}.`),
    ...gaps([...stored.unread, ...filed.unread]),
  ];
}

/** @param {HTMLElement} out @param {string} name @param {AbortSignal} closed */
async function findBlocks(out, name, closed) {
  /** @type {Stack[]} */
  const totals = [];
  /** @type {string[]} */
  const unread = [];
  const [progress, summary, entries] = [h('progress'), h('div', 'stack'), h('ul')];
  fill(out, progress, summary, entries);
  const {world} = view;
  let [at, page, searched, marked] = [view.at, '', 0, 0];
  do {
    const found = await ask('GET blocks', {world, at, name, page});
    if (closed.aborted) return;
    [at, page] = [found.revision, found.next];
    totals.push(...found.totals);
    unread.push(...found.unread);
    for (const {name, place} of found.places) {
      const open = () => visit(place);
      if (++marked <= MOST_MARKED) mark(place, `${name}: ${format.place(place)}`, '#e11d8f', open);
      if (marked <= MOST_LISTED) entries.append(entry(name, format.place(place), '', open));
    }
    searched += found.searched;
    if (known.land) progress.value = searched / Math.max(1, known.land.columns);
    fill(summary, totalsOf(totals), ...gaps(unread));
  } while (page);
  const all = totals.reduce((sum, {quantity}) => sum + quantity, 0);
  progress.remove();
  if (all === 0) out.append(muted('No block has that name.'));
  if (all > Math.min(marked, MOST_LISTED)) {
    out.append(muted(`${format.number(Math.min(marked, MOST_MARKED))} of ${format.number(all)} ` +
      'are marked on the map, the highest of each column first.'));
  }
}

/** @param {string} name @param {AbortSignal} closed */
function findAll(name, closed) {
  const blocks = h('div', 'stack');
  findBlocks(blocks, name, closed).catch((error) => fill(blocks, problem(error)));
  return [
    section('Players', load(h('div'), ask('GET players', {...shown(), name})
      .then(({players}) => [list(players.map(playerEntry), 'No player has that name.')]))),
    section('Items', load(h('div', 'stack'), findItems(name, closed))),
    section('Blocks', blocks),
  ];
}

/** @param {string} text a name, a shell pattern, or coordinates */
export function search(text) {
  const name = text.trim();
  if (/^-?\d+(\.\d+)?([\s,]+-?\d+(\.\d+)?){1,2}$/.test(name)) {
    const at = name.split(/[\s,]+/).map((each) => Math.floor(Number(each)));
    goTo(at[0], at[at.length - 1]);
    openCell(at[0], at[at.length - 1], at.length === 3 ? at[1] : null);
  } else if (name) {
    openPanel(`Search for “${name}”`, (closed) => {
      const out = h('div', 'sections');
      let running = new AbortController();
      function run() {
        running.abort();
        running = new AbortController();
        marks.clearLayers();
        fill(out, ...findAll(name, running.signal));
      }
      closed.addEventListener('abort', () => running.abort());
      on(['at'], run, closed);
      run();
      return [out];
    });
  }
}
