// The panel beside the map, which shows one thing at a time.
import {fill, find} from './dom.js';
import {map} from './map.js';

let closing = new AbortController();
/** @type {Element | null} */
let opener = null;

/** What the panel has put on the map. */
export const marks = L.layerGroup().addTo(map);

/** @param {string} tool */
function reset(tool) {
  closing.abort();
  closing = new AbortController();
  marks.clearLayers();
  for (const each of document.querySelectorAll('nav button')) {
    each.setAttribute('aria-expanded', String(each.id === `open-${tool}`));
  }
}

/**
 * @param {string} title
 * @param {(closed: AbortSignal) => import('./dom.js').Child[]} make
 * @param {string} tool the one in the bar that it belongs to
 */
export function openPanel(title, make, tool = '') {
  if (!find('#panel').contains(document.activeElement)) opener = document.activeElement;
  reset(tool);
  find('#panel-title').textContent = title;
  fill(find('#panel-body'), ...make(closing.signal));
  find('#panel').hidden = false;
  find('#panel-title').focus();
}

export function closePanel() {
  if (find('#panel').hidden) return;
  reset('');
  find('#panel').hidden = true;
  fill(find('#panel-body'));
  if (opener instanceof HTMLElement) opener.focus();
}
