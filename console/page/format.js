// Values as a person reads them.

/** @param {number} value */
export const number = (value) => value.toLocaleString('en');

/** @param {number} value */
export const signed = (value) => (value > 0 ? '+' : '−') + number(Math.abs(value));

/** @param {number} count @param {string} noun */
export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;

/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {Place | null} at */
export const place = (at) => at ? at.join(', ') : '';

/** @param {number} count */
export function bytes(count) {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(count, 1)) / 3));
  return `${(count / 1000 ** power).toFixed(power && 1)} ${['B', 'kB', 'MB', 'GB', 'TB'][power]}`;
}

/** @param {number | null} millis */
export function time(millis) {
  if (millis === null) return 'an unknown time';
  const date = new Date(millis);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : 'numeric';
  return date.toLocaleString(
    undefined, {year, month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit'});
}

/** @param {number} seconds */
export function span(seconds) {
  if (seconds >= 2 * 86400) return plural(Math.round(seconds / 86400), 'day');
  if (seconds >= 3600) return plural(Math.round(seconds / 3600), 'hour');
  return plural(Math.round(seconds / 60), 'minute');
}

/** @param {number} millis */
export const ago = (millis) =>
  Date.now() - millis < 60000 ? 'just now' : `${span((Date.now() - millis) / 1000)} ago`;

/**
 * As one word of a shell command.
 * @param {string} text
 */
export const quoted = (text) =>
  /^[\w.,:/=-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
