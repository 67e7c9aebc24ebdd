// The timeline beneath the map, and the chip that says what is compared.
import {ask} from './api.js';
import {button, control, fill, find, h, messageOf} from './dom.js';
import * as format from './format.js';
import {nameOf, resolve, titleOf} from './moments.js';
import {change, known, on, view} from './state.js';

const slider = control('#slider');
const STEPS = Number(slider.max);

/** @type {Timeline} */
let timeline = {from: Date.now() - 1, to: Date.now(), points: [], activity: []};
let loadedAt = 0;
/** The time that was asked for, which may lie well after its revision's. */
let chosen = {revision: -1, time: 0};
let turn = 0;

/** @param {number} share */
const timeAt = (share) => timeline.from + share * (timeline.to - timeline.from);
/** @param {number} time */
const shareOf = (time) => (time - timeline.from) / (timeline.to - timeline.from);

/** @param {number | null} time null for the present */
async function showTime(time) {
  const own = ++turn;
  try {
    const at = time === null ? null : await resolve(new Date(time).toISOString());
    if (own !== turn) return;
    if (at !== null && time !== null) chosen = {revision: at, time};
    change({at});
    showMoment();
  } catch (error) {
    if (own === turn) find('#moment').textContent = messageOf(error);
  }
}

/** @param {number} direction */
function nextPoint(direction) {
  const from = view.at === null ? Infinity : view.at;
  return known.points.filter((point) => direction * (point.revision - from) > 0)
    .sort((a, b) => direction * (a.revision - b.revision))[0];
}

function showComparison() {
  const {at, vs} = view;
  find('#comparing').hidden = vs === null;
  if (vs === null) return;
  const showsLater = at === null || at >= vs;
  const swap = async () => change({at: vs, vs: at === null ? await resolve('now') : at});
  fill(find('#comparing'),
    h('strong', '', `Changes ${showsLater ? 'since' : 'until'} ${nameOf(vs)}`),
    h('span', 'key emptied', 'Removed'), h('span', 'key filled', 'Built'),
    h('span', 'key altered', 'Altered'),
    button(showsLater ? 'Show before' : 'Show after', swap),
    button('Done', () => change({vs: null})));
}

function showMoment() {
  const {at} = view;
  const time = at === null ? Date.now() :
    at === chosen.revision ? chosen.time : known.times.get(at) || timeline.from;
  const local = new Date(time - new Date(time).getTimezoneOffset() * 60000);
  if (document.activeElement !== find('#when')) {
    control('#when').value = local.toISOString().slice(0, 16);
  }
  if (!slider.matches(':active')) slider.valueAsNumber = (at === null ? 1 : shareOf(time)) * STEPS;
  slider.setAttribute('aria-valuetext', at === null ? 'now' : format.time(time));
  find('#now').classList.toggle('live', at === null);
  find('#now').textContent = at === null ? 'Live' : 'Back to now';
  find('#compare').hidden = at === null || view.vs !== null;
  find('#moment').textContent = at === null ? '' : `As of ${nameOf(at)}, revision ${at}`;
  control('#earlier').disabled = !nextPoint(-1);
  control('#later').disabled = at === null;
  showComparison();
}

function showTrack() {
  const most = Math.max(1, ...timeline.activity);
  fill(find('#activity'), ...timeline.activity.map((count) => {
    const bar = h('div');
    bar.style.height = `${Math.sqrt(count / most) * 90}%`;
    return bar;
  }));
  // The buttons beside the slider step through these by keyboard.
  fill(find('#points'), ...timeline.points.map((point) => {
    if (point.time === null || point.time < timeline.from) return null;
    const mark = h('button', {
      className: point.kind, title: `${titleOf(point)}, ${format.time(point.time)}`, tabIndex: -1,
      onclick: () => change({at: point.revision}),
    });
    mark.style.left = `${Math.min(1, shareOf(point.time)) * 100}%`;
    return mark;
  }));
  fill(find('#ticks'), ...[0, 0.25, 0.5, 0.75].map((at) => h('span', '', format.time(timeAt(at)))),
    h('span', '', 'Now'));
}

/** A failure leaves what is shown, and the map says why. */
export async function loadTimeline() {
  const {world} = view;
  loadedAt = Date.now();
  const hours = control('#span').value;
  const loaded = await ask('GET timeline', {world, hours}).catch(() => null);
  if (!loaded || world !== view.world) return;
  timeline = loaded;
  known.points = timeline.points;
  for (const point of known.points) known.times.set(point.revision, point.time);
  showTrack();
  showMoment();
}

export function startTimeline() {
  on(['world', 'stale'], loadTimeline);
  on(['tick'], () => Date.now() - loadedAt > 15000 && loadTimeline());
  on(['at', 'vs'], async () => {
    showMoment();
    for (const revision of [view.at, view.vs]) {
      if (revision === null || known.times.has(revision)) continue;
      await resolve(String(revision)).then(showMoment, () => null);
    }
  });
  let sliding = 0;
  slider.oninput = () => {
    const step = Number(slider.value);
    const time = step === STEPS ? null : Math.ceil(timeAt(step / STEPS));
    find('#moment').textContent = time === null ? 'Now' : format.time(time);
    ++turn;
    clearTimeout(sliding);
    sliding = setTimeout(() => showTime(time), 100);
  };
  find('#when').onchange = () => {
    const time = new Date(control('#when').value).getTime();
    if (time > 0) showTime(time < Date.now() ? time : null);
  };
  find('#now').onclick = () => showTime(null);
  find('#compare').onclick = () => change({vs: view.at, at: null});
  find('#earlier').onclick = () => change({at: nextPoint(-1).revision});
  find('#later').onclick = () => change({at: nextPoint(1) ? nextPoint(1).revision : null});
  find('#span').onchange = loadTimeline;
}
