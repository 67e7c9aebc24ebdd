// The panel of one cell: what it holds, and what it has held.
import {ask} from './api.js';
import {button, entry, facts, fill, h, list, load, muted, paged, section, table} from './dom.js';
import * as format from './format.js';
import {cornersOf, middleOf} from './map.js';
import {marks, openPanel} from './panel.js';
import {change, on, shown, view} from './state.js';

/** @param {{block: string, fluid: string}} cell */
function contentOf({block, fluid}) {
  return [block, fluid].filter((name) => name && name !== 'Empty').join(' in ') || 'Empty';
}

/** @param {CellChange} each */
function changeEntry(each) {
  const items = each.items.map(({id, quantity}) => `${format.signed(quantity)} ${id}`);
  const details = [each.oldest ? 'The oldest that is known' : each.author, ...items, each.unread];
  return entry(each.block ? contentOf(each) : each.unread ? 'Cannot be read' : 'No land',
    each.time && format.time(each.time) || '', details.filter(Boolean).join(' · '),
    () => change({at: each.revision}));
}

/** @param {Cell} cell */
const describe = ({items, data, details, near, ...cell}) => [
  h('h2', '', contentOf(cell)),
  facts(details.map(([name, value]) => [format.capital(name), value])),
  items && items.length > 0 &&
    table(['Item', 'Quantity'], items.map(({id, quantity}) => [id, format.number(quantity)])),
  data && h('details', '', h('summary', '', 'Its block entity'), h('pre', '', data)),
  near.length > 0 && section('Containers and the like nearby', list(near.map(({name, place}) =>
    entry(name, format.place(place), '', () => openCell(place[0], place[2], place[1]))), '')),
];

/** @param {number} x @param {number} z @param {number | null} y null for what the map shows */
export function openCell(x, z, y = null) {
  openPanel(`Cell at x ${x}, z ${z}`, (closed) => {
    L.rectangle(cornersOf([x, z, x, z]), {color: '#fff', weight: 2, fill: false}).addTo(marks);
    L.circleMarker(middleOf(x, z), {color: '#fff', radius: 14, fill: false}).addTo(marks);
    const height = h('input', {type: 'number', name: 'y', onchange: () => step(0)});
    const content = h('div', 'stack');
    const history = h('div', 'stack');
    let turn = 0;
    let seen = '';

    async function read(withHistory = true) {
      const own = ++turn;
      const {slice, vs: other} = view;
      const {cell} = await ask('GET cell', {...shown(), x, y, z, slice, other});
      if (own !== turn) return [];
      seen = JSON.stringify(cell);
      if (cell && y === null) height.value = String(y = cell.place[1]);
      if (y !== null && (withHistory || !history.hasChildNodes())) {
        fill(history, h('h3', '', 'History'), paged(async (at) => {
          const {changes, next} = await ask('GET blame', {world: view.world, x, y, z, at});
          return [changes.map(changeEntry), next];
        }, 'Nothing is known of it.'));
      }
      return cell ? describe(cell) : [muted('No land is stored here.')];
    }

    /** @param {number} by */
    function step(by) {
      height.value = String(y = Math.trunc(Number(height.value)) + by);
      load(content, read());
    }

    if (y !== null) height.value = String(y);
    on(['at'], () => load(content, read(false)), closed);
    on(['land'], async () => {
      const own = turn;
      if (view.at !== null) return;
      const now = await ask('GET cell', {...shown(), x, y, z}).catch(() => null);
      if (now && own === turn && JSON.stringify(now.cell) !== seen) load(content, read());
    }, closed);
    return [
      section('', h('div', 'row ends', h('label', '', 'Height', height),
        button('Down', () => step(-1)), button('Up', () => step(1)))),
      load(content, read()), history,
    ];
  });
}
