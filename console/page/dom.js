// Makes elements. A string is always text.
import {hasStatus} from './api.js';
import {capital} from './format.js';

/** @typedef {Node | string | null | undefined | false} Child */

/** @param {Element} parent @param {Child[]} children */
export function fill(parent, ...children) {
  parent.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} properties or its class
 * @param {Child[]} children
 */
export function h(tag, properties = '', ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === 'string' ? {className: properties} : properties);
  fill(element, ...children);
  return element;
}

/** @param {string} selector */
export const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** @param {string} selector of an input or a select */
export const control = (selector) => /** @type {HTMLInputElement} */ (find(selector));

/** @param {string} text @param {() => unknown} onclick */
export const button = (text, onclick, className = '') =>
  h('button', {type: 'button', className, onclick}, text);

/** @param {string} text */
export const muted = (text) => h('p', 'muted', text);

/** @param {string} title @param {Child[]} children */
export const section = (title, ...children) =>
  h('section', 'stack', title && h('h3', '', title), ...children);

/** @param {[string, Child][]} rows */
export const facts = (rows) =>
  h('dl', '', ...rows.flatMap(([name, value]) => [h('dt', '', name), h('dd', '', value)]));

/** @param {string[]} head @param {Child[][]} rows */
export const table = (head, rows) => h('table', '',
  h('tr', '', ...head.map((text) => h('th', '', text))),
  ...rows.map((row) => h('tr', '', ...row.map((cell) => h('td', '', cell)))));

/** @param {Child} title @param {Child} aside @param {Child} detail @param {() => unknown} [open] */
export function entry(title, aside, detail, open) {
  const parts = [h('span', '', title), h('span', '', aside), h('small', '', detail)];
  const className = 'entry';
  return h('li', '',
    open ? h('button', {className, onclick: open}, ...parts) : h('div', className, ...parts));
}

/** @param {HTMLElement[]} entries @param {string} empty */
export const list = (entries, empty) => entries.length ? h('ul', '', ...entries) : muted(empty);

/** @param {string} text @param {Partial<HTMLInputElement>} properties */
export const choice = (text, properties) =>
  h('label', 'choice', h('input', {type: 'checkbox', ...properties}), text);

/** @param {unknown} error */
export function messageOf(error) {
  const message = error instanceof Error ? error.message : String(error);
  return `${hasStatus(error, 403) ? `Not allowed: ${message}` : capital(message)}.`;
}

/** @param {unknown} error */
export function problem(error) {
  const element = h('p', 'problem', messageOf(error));
  element.setAttribute('role', 'alert');
  return element;
}

/** @type {WeakMap<HTMLElement, unknown>} */
const awaited = new WeakMap();

/**
 * Fills the element with what comes, or with why it does not. A later call wins.
 * @param {HTMLElement} element @param {Promise<Child[]>} coming
 */
export function load(element, coming) {
  awaited.set(element, coming);
  element.setAttribute('aria-busy', 'true');
  if (!element.hasChildNodes()) fill(element, muted('Loading…'));
  coming.catch((error) => [problem(error)]).then((children) => {
    if (awaited.get(element) !== coming) return;
    element.removeAttribute('aria-busy');
    fill(element, ...children);
  });
  return element;
}

/**
 * A list with a button for its next page.
 * @param {(from: number | null) => Promise<[HTMLElement[], number]>} page gives where to go on
 * @param {string} empty @param {number | null} from
 * @returns {HTMLElement}
 */
export function paged(page, empty, from = null) {
  return load(h('div', 'stack'), page(from).then(([entries, next]) => {
    const more = button('Show earlier ones', () => more.replaceWith(paged(page, empty, next)));
    return [(entries.length > 0 || next === 0) && list(entries, empty), next > 0 && more];
  }));
}
