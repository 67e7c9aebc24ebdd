// Naming the moments of a world, and choosing one.
import {ask} from './api.js';
import {h} from './dom.js';
import * as format from './format.js';
import {known, view} from './state.js';

/** @param {Point} point */
export const titleOf = (point) => point.kind === 'import' ? 'Restore point' : point.name;

/** @param {number | null} revision */
export function nameOf(revision) {
  if (revision === null) return 'now';
  const point = known.points.find((each) => each.revision === revision && each.kind === 'snapshot');
  const time = known.times.get(revision);
  return point ? point.name : time ? format.time(time) : `revision ${revision}`;
}

/**
 * Returns its revision.
 * @param {string} when a time or a revision
 */
export async function resolve(when) {
  const {revision, time} = await ask('GET moment', {world: view.world, when});
  known.times.set(revision, time);
  return revision;
}

/** The moments to go back to. The one that the visitor has been looking at comes first. */
export function momentChoice() {
  const looked = /** @type {number[]} */ ([view.vs, view.at].filter((each) => each !== null));
  const texts = new Map(looked.sort((a, b) => a - b).map((each) => [each, nameOf(each)]));
  for (const point of [...known.points].sort((a, b) => b.revision - a.revision)) {
    texts.set(point.revision, `${titleOf(point)}, ${format.time(point.time)}`);
  }
  return h('select', {name: 'to', required: true},
    !texts.size && h('option', {value: ''}, 'First choose a time on the timeline'),
    ...[...texts].map(([revision, text]) => h('option', {value: String(revision)}, text)));
}
