// What the page shows. The address holds all of `view`, so that a link can be shared.
import {queryOf} from './api.js';

const text = /** @type {string | null} */ (null);
const integer = /** @type {number | null} */ (null);

/** `at` and `vs` are revisions: the one that is shown, null for the present, and the other. */
export const view = {
  world: text, x: integer, z: integer, zoom: integer, at: integer, vs: integer, slice: integer,
  overlay: text,
};

/** What is known of that view. */
export const known = {
  session: /** @type {Session} */ ({name: '', role: 'read', target: []}),
  worlds: /** @type {World[]} */ ([]),
  land: /** @type {Land | null} */ (null),
  points: /** @type {Point[]} */ ([]),
  /** By revision. */
  times: /** @type {Map<number, number | null>} */ (new Map()),
};

export const currentWorld = () => known.worlds.find((world) => world.name === view.world);

/** The arguments that say what is shown. */
export const shown = () => ({world: view.world, at: view.at});

/**
 * Beside the keys of `view`: `land` when the world has changed, `tick` every few seconds while the
 * service answers, and `stale` to have everything asked for anew.
 * @typedef {keyof view | 'land' | 'tick' | 'stale'} Topic
 */

/** @type {Set<{topics: Topic[], listener: () => unknown}>} */
const listeners = new Set();

/** @param {Topic[]} topics @param {() => unknown} listener @param {AbortSignal} [until] */
export function on(topics, listener, until) {
  const each = {topics, listener};
  listeners.add(each);
  if (until) until.addEventListener('abort', () => listeners.delete(each));
}

/** @param {Topic[]} topics */
export function announce(...topics) {
  for (const each of [...listeners]) {
    if (listeners.has(each) && each.topics.some((topic) => topics.includes(topic))) each.listener();
  }
}

/** @param {Partial<typeof view>} changes */
export function change(changes) {
  const keys = /** @type {(keyof view)[]} */ (Object.keys(changes));
  const changed = keys.filter((key) => view[key] !== changes[key]);
  Object.assign(view, changes);
  history.replaceState(null, '', `#${queryOf(view)}`);
  announce(...changed);
}

export function readAddress() {
  const query = new URLSearchParams(location.hash.slice(1));
  const [x, z, zoom, at, vs, slice] = ['x', 'z', 'zoom', 'at', 'vs', 'slice'].map((name) =>
    /^-?\d{1,15}$/.test(query.get(name) || '') ? Number(query.get(name)) : null);
  change({world: query.get('world'), x, z, zoom, at, vs, slice, overlay: query.get('overlay')});
}
