// The steps of a rollback, of a box or of an inventory: a preview, the run, and its undoing.
import {ask, hasStatus, isOffline, pause} from './api.js';
import {button, choice, facts, fill, h, muted, problem, section, table} from './dom.js';
import * as format from './format.js';
import {announce, change, currentWorld} from './state.js';

/**
 * @typedef {object} Order
 * @property {Arguments} scope
 * @property {string} flags the same, for the command
 * @property {number} to a revision
 * @property {boolean} [undoes]
 */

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
 * @param {string} command
 */
function toTheGame(command, advice = '') {
  const world = currentWorld();
  return world && world.imported && h('div', 'hint stack',
    h('strong', '', 'If the server runs on its own save'),
    h('p', '', advice), h('pre', '', command));
}

/** @param {HTMLElement} out @param {Order} order @param {boolean} force */
async function confirm(out, order, force) {
  try {
    const values = {...order.scope, to: order.to, confirmed: 1, force: force ? 1 : null};
    const report = await run(out, 'Rolling back…', values);
    const {before} = report;
    const inPart = report.cancelled || report.leftOutCount > 0;
    const title = inPart ? 'Done in part' : order.undoes ? 'Undone' : 'Rolled back';
    fill(out, section('', h('h2', inPart ? 'warn' : 'good', title), ...describe(report),
      toTheGame('worldkeep export --into SAVE',
        'It does not have this yet. Run this before you start it again:'),
      before !== null &&
        button('Undo…', () => preview(out, {...order, to: before, undoes: !order.undoes}))));
    announce('stale');
  } catch (error) {
    refuse(out, order, error);
  }
}

/** @param {HTMLElement} out @param {Order} order @param {unknown} error */
function refuse(out, order, error) {
  const world = currentWorld();
  const force = button('Roll back all the same', () => confirm(out, order, true), 'primary');
  force.disabled = true;
  const loss = world && world.game === 'Luanti' ? 'aborts and loses' : 'loses';
  fill(out, problem(error), hasStatus(error, 423) && section('',
    choice(`Take it from the game server, which ${loss} what it has not saved`,
      {onchange: () => force.disabled = !force.disabled}), force));
}

/** @param {HTMLElement} out @param {Order} order */
export async function preview(out, order) {
  if (order.scope.world) change({at: null, vs: order.to});
  try {
    // A preview takes nothing from a server, and the run asks before it does.
    const report = await run(out, 'Looking…', {...order.scope, to: order.to, force: 1});
    const title = order.undoes ? 'What undoing changes' : 'What this changes';
    const nothing = report.changes === 0;
    fill(out, section(title, nothing && h('p', '', 'Nothing: it is as it was then.'),
      ...describe(report),
      !nothing && !order.undoes &&
        toTheGame(`worldkeep rollback --to ${order.to} ${order.flags} --into SAVE`,
          'Stop it and import it once more before you confirm, or its newer saves will replace ' +
          'this. Or stop it and run this, in place of confirming:'),
      !nothing && button(order.undoes ? 'Undo it' : 'Roll back', () => confirm(out, order, false),
        'primary')));
    out.scrollIntoView({block: 'nearest'});
  } catch (error) {
    fill(out, problem(error));
  }
}
