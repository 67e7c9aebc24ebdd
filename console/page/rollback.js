// The steps of a rollback, of a box or of an inventory: a preview, the run, and its undoing.
import {ask, hasStatus, isOffline, pause} from './api.js';
import {button, choice, facts, fill, h, muted, problem, section, table} from './dom.js';
import * as format from './format.js';
import {nameOf} from './moments.js';
import {announce, change, currentWorld, known} from './state.js';

/**
 * @typedef {object} Order
 * @property {Arguments} scope
 * @property {string[]} flags the same, for the command
 * @property {number} to a revision
 * @property {boolean} [undoes]
 */

/** The service decides. This only says so beforehand. */
export const needsAdmin = () => known.session.role !== 'admin' &&
  h('p', 'hint', `Rolling back needs the role admin, and this token has ${known.session.role}.`);

/** @param {HTMLElement} out @param {string} title @param {Arguments} values */
async function run(out, title, values) {
  const progress = h('progress');
  const status = muted(title);
  fill(out, status, progress);
  const {id} = await ask('POST rollback', values);
  for (let wait = 50; ; wait = Math.min(2 * wait, 500)) {
    await pause(wait);
    try {
      const {report, seen = 0, total = 0} = await ask('GET rollback', {id});
      if (report) return report;
      status.textContent = title;
      if (total > 0) progress.value = seen / total;
    } catch (error) {
      if (!isOffline(error)) throw error;
      status.textContent = 'Waiting for the service…';
    }
  }
}

/** @param {RollbackReport} report */
function describe({counts, items, notes, leftOut, leftOutCount}) {
  const more = leftOutCount - leftOut.length;
  return [
    counts.length > 0 &&
      facts(counts.map(({id, quantity}) => [format.capital(id), format.number(quantity)])),
    items.length > 0 && table(['Item', 'Change'], items.map(({id, quantity}) =>
      [id, h('span', quantity > 0 ? 'good' : 'bad', format.signed(quantity))])),
    items.some(({quantity}) => quantity > 0) &&
      muted('Items that come back exist twice if they were carried away.'),
    ...notes.map((note) => muted(format.capital(note))),
    ...leftOut.map((what) => h('p', 'problem', `Left out: ${what}`)),
    more > 0 && h('p', 'problem', `Left out: ${format.number(more)} more`),
  ];
}

/**
 * How the change gets into a game that runs on its own save.
 * @param {string[]} words of the command @param {string} advice
 */
function toTheGame(words, advice) {
  const world = currentWorld();
  const command = ['worldkeep', ...words, '--into', 'SAVE', ...known.session.target];
  return world && world.imported && h('div', 'hint stack',
    h('strong', '', 'If the server runs on its own save'), h('p', '', advice),
    h('pre', '', ...command.flatMap((word) => [h('span', '', format.quoted(word)), ' '])));
}

/**
 * A preview takes nothing from a server, and the run asks before it does.
 * @param {HTMLElement} out @param {Order} order
 */
const look = (out, order) => run(out, 'Looking…', {...order.scope, to: order.to, force: 1});

/**
 * Entities move all the time, so they do not count.
 * @param {RollbackReport} report
 */
const gistOf = ({counts, items}) =>
  JSON.stringify([counts.filter(({id}) => !id.startsWith('entities')), items]);

/**
 * @param {HTMLElement} out @param {Order} order @param {boolean} force
 * @param {RollbackReport | null} seen the preview, which has to hold still
 */
async function confirm(out, order, force, seen) {
  try {
    const fresh = seen && await look(out, order);
    if (seen && fresh && gistOf(fresh) !== gistOf(seen)) return offer(out, order, fresh, true);
    const values = {...order.scope, to: order.to, confirmed: 1, force: force ? 1 : null};
    const report = await run(out, 'Rolling back…', values);
    const {before} = report;
    const inPart = report.cancelled || report.leftOutCount > 0;
    const title = inPart ? 'Done in part' : order.undoes ? 'Undone' : 'Rolled back';
    fill(out, section('', h('h2', inPart ? 'warn' : 'good', title), ...describe(report),
      toTheGame(['export'], 'It does not have this yet. Run this before you start it again:'),
      before !== null &&
        button('Undo…', () => preview(out, {...order, to: before, undoes: !order.undoes}))));
    announce('stale');
  } catch (error) {
    refuse(out, order, error, seen);
  }
}

/**
 * @param {HTMLElement} out @param {Order} order @param {unknown} error
 * @param {RollbackReport | null} seen
 */
function refuse(out, order, error, seen) {
  const world = currentWorld();
  const force = button('Roll back all the same', () => confirm(out, order, true, seen), 'primary');
  force.disabled = true;
  const loss = world && world.game === 'Luanti' ? 'aborts and loses' : 'loses';
  fill(out, problem(error), hasStatus(error, 423) && section('',
    choice(`Take it from the game server, which ${loss} what it has not saved`,
      {onchange: () => force.disabled = !force.disabled}), force));
}

/**
 * @param {HTMLElement} out @param {Order} order @param {RollbackReport} report
 * @param {boolean} again since the world has changed. It may never stand still, so a prompt answer
 *     to this one is not checked.
 */
function offer(out, order, report, again) {
  const trustedUntil = again ? Date.now() + 30000 : 0;
  const go = () => confirm(out, order, false, Date.now() < trustedUntil ? null : report);
  const title = order.undoes ? 'What undoing changes' : `Back to ${nameOf(order.to)}, this changes`;
  const nothing = report.changes === 0;
  fill(out, section(title,
    again && h('p', 'problem', 'It has changed since the preview, so nothing was done yet.'),
    nothing && h('p', '', 'Nothing: it is as it was then.'), ...describe(report),
    !nothing && !order.undoes && toTheGame(['rollback', `--to=${order.to}`, ...order.flags],
      'Stop it and import it once more before you confirm, or its newer saves will replace ' +
      'this. Or stop it and run this, in place of confirming:'),
    !nothing && button(order.undoes ? 'Undo it' : 'Roll back', go, 'primary')));
  out.scrollIntoView({block: 'nearest'});
}

/** @param {HTMLElement} out @param {Order} order */
export async function preview(out, order) {
  if (order.scope.world) change({at: null, vs: order.to});
  try {
    offer(out, order, await look(out, order), false);
  } catch (error) {
    fill(out, problem(error));
  }
}
