// Keeps up with the service: its worlds, the land that is shown, and whether it answers at all.
import {ask, hasStatus, isOffline, pause} from './api.js';
import {button, control, fill, find, h, messageOf, muted} from './dom.js';
import {askToSignIn, loadSession} from './session.js';
import {announce, change, currentWorld, known, on, shown, view} from './state.js';

const INTERVAL = 2000;

let turn = 0;
let failed = false;
/** What the map was last told to show. */
let announced = '';

/** @param {string} title empty for none @param {import('./dom.js').Child[]} more */
function notice(title, ...more) {
  const card = find('#notice');
  const next = h('div', '', h('h2', '', title), ...more);
  card.hidden = !title;
  if (card.textContent !== next.textContent) fill(card, ...next.childNodes);
}

async function loadWorlds() {
  const {worlds} = await ask('GET worlds');
  if (JSON.stringify(worlds) !== JSON.stringify(known.worlds)) {
    fill(find('#world'), ...worlds.map(({name}) => h('option', {value: name}, name)));
  }
  known.worlds = worlds;
  find('#world').hidden = find('#timeline').hidden = worlds.length === 0;
  if (control('#world').value !== view.world) control('#world').value = view.world || '';
  document.title = view.world ? `${view.world} · worldkeep` : 'worldkeep';
}

/** @param {Land | null} land */
function showLand(land) {
  const state = JSON.stringify([shown(), land && land.edition]);
  known.land = land;
  if (state === announced) return;
  announced = state;
  announce('land');
}

/** @param {unknown} error */
function showFailure(error) {
  failed = true;
  find('#offline').hidden = !isOffline(error);
  if (isOffline(error)) {
    const who = hasStatus(error, 503) ? 'service' : 'console';
    find('#offline').textContent = `The ${who} does not answer. Trying again…`;
    if (!known.land) notice('Offline', muted(messageOf(error)));
    return;
  }
  showLand(null);
  if (hasStatus(error, 401)) askToSignIn();
  notice('This cannot be shown', muted(messageOf(error)),
    view.at !== null && button('Back to now', () => change({at: null, vs: null})));
}

async function refresh() {
  const own = ++turn;
  try {
    if (failed || !announced) await loadSession();
    await loadWorlds();
    if (view.world === null && known.worlds.length > 0) {
      const first = known.worlds.find(({name}) => name === 'default') || known.worlds[0];
      return change({world: first.name});
    }
    const since = known.land && !failed ? known.land.revision : null;
    const land = view.world === null ? null : await ask('GET land', {...shown(), since});
    if (own !== turn) return;
    const world = currentWorld();
    find('#offline').hidden = true;
    if (!land) notice('No worlds yet', muted('Import one:'), h('pre', '', 'worldkeep import SAVE'));
    else if (land.columns > 0) notice('');
    else if (world && world.incomplete) notice('No land yet', muted('Its import has not ended.'));
    else notice('No land', muted(`This world ${view.at === null ? 'has' : 'had'} no columns yet.`));
    showLand(land);
    announce('tick');
    if (!failed) return;
    failed = false;
    announce('stale');
  } catch (error) {
    if (own === turn) showFailure(error);
  }
}

export async function follow() {
  on(['world'], () => {
    known.points = [];
    known.times.clear();
    notice('Loading…');
    showLand(null);
  });
  on(['at'], () => announced = 'another moment');
  on(['world', 'at', 'stale'], refresh);
  for (;; await pause(INTERVAL)) {
    if (!document.hidden) await refresh();
  }
}
