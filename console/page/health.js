// The panel of sizes, imports and backups, jobs and leases, and the warning on its button.
import {ask} from './api.js';
import {entry, facts, find, h, list, load, muted, section} from './dom.js';
import * as format from './format.js';
import {openPanel} from './panel.js';
import {known, on} from './state.js';

/** @param {Outcome} outcome */
function outcomeEntry({place, failure, leftOut, time, succeeded}) {
  const state = failure ? h('strong', 'bad', 'Failed') :
    leftOut ? h('strong', 'warn', 'Done in part') : h('strong', 'good', 'Done');
  const last = succeeded ? `It last worked ${format.ago(succeeded)}` : 'It has never worked';
  return entry(state, format.ago(time), h('span', 'stack', h('code', '', place),
    failure && h('span', '', `${format.capital(failure)}. ${last}.`),
    leftOut && h('span', '', `Left out: ${leftOut}`)));
}

/** @param {Job} job */
function jobEntry({id, kind, state, author, time, seen, total, changes, leftOut}) {
  const details = [
    state === 'unfinished' && total > 0 && `${format.number(seen)} of ${format.number(total)}`,
    format.plural(changes, 'change'), leftOut > 0 && `${format.number(leftOut)} left out`,
    author, id,
  ];
  return entry(h('span', state === 'done' ? '' : 'warn', `${format.capital(kind)}, ${state}`),
    format.time(time), details.filter(Boolean).join(' · '));
}

/** @param {Health} health */
function describe({bytes, outcomes, historyBytes, pinnedBytes, historySeconds, jobs, leases}) {
  /** @param {string} task @param {string} none */
  const outcomesOf = (task, none) => outcomes ?
    list(outcomes.filter((each) => each.task === task).map(outcomeEntry), none) :
    muted('Only a token that reaches all worlds sees these.');
  return [
    section('Size', facts([
      ['On disk', bytes ? format.bytes(bytes) : 'Not known'],
      ['Columns of this world', format.number(known.land ? known.land.columns : 0)],
      [`History, kept for ${format.span(historySeconds)}`, format.bytes(historyBytes)],
      ['Snapshots and forks', format.bytes(pinnedBytes)],
    ])),
    section('Last backup', outcomesOf('backup', 'None is known of.')),
    section('Last import', outcomesOf('import', 'None is known of.')),
    section('Leases', list(leases.map(({holder, claims}) =>
      entry(holder, format.plural(claims, 'claim'), '')), 'No game server holds one.')),
    section('Jobs', list(jobs.map(jobEntry), 'There have been none.')),
  ];
}

let checkedAt = 0;

async function check() {
  checkedAt = Date.now();
  const health = await ask('GET health');
  const troubled = (health.outcomes || []).some((each) => each.failure || each.leftOut);
  find('#open-health').classList.toggle('bad', troubled);
  find('#open-health').title = troubled ? 'An import or a backup needs a look' : '';
  return health;
}

export function followHealth() {
  on(['tick'], () => Date.now() - checkedAt > 60000 && check().catch(() => null));
}

export function openHealth() {
  openPanel('Health', (closed) => {
    const content = h('div', 'sections');
    const show = () => load(content, check().then(describe));
    on(['tick'], () => Date.now() - checkedAt > 5000 && show(), closed);
    return [show()];
  }, 'health');
}
