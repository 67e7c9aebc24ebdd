// The panel that chooses what the map shows, and the layer of claims.
import {ask} from './api.js';
import {choice, fill, h, muted, section} from './dom.js';
import {cornersOf, map} from './map.js';
import {openPanel} from './panel.js';
import {playerMarkers} from './players.js';
import {change, currentWorld, known, on, view} from './state.js';

const COLOURS = ['#ff2fd0', '#ffd21f', '#1fe0ff', '#ff7020', '#8a5cff', '#30f080', '#ff8fa0'];

const CHOICES = [
  {overlay: null, title: 'None'},
  {overlay: 'claims', title: 'Claims of game servers'},
  {overlay: 'entities', title: 'Entities'},
  {overlay: 'ticking', title: 'Ticking blocks', scale: ['1', '100', '10,000 a column']},
  {overlay: 'bytes', title: 'Stored size', scale: ['1 kB', '30 kB', '1 MB a column']},
];

const claims = L.layerGroup().addTo(map);
const holders = h('div', 'stack');
let showsPlayers = true;

export function followClaims() {
  let turn = 0;
  on(['overlay', 'land', 'tick'], async () => {
    const own = ++turn;
    const wanted = view.overlay === 'claims';
    const found = wanted && await ask('GET claims', {world: view.world}).catch(() => null);
    if (own !== turn) return;
    claims.clearLayers();
    if (!found) return fill(holders);
    const all = known.land && known.land.bounds;
    const areas = found.areas
      .concat(all ? found.whole.map((holder) => ({holder, bounds: all})) : []);
    const names = [...new Set(areas.map(({holder}) => holder))].sort();
    /** @param {string} holder */
    const colourOf = (holder) => COLOURS[names.indexOf(holder) % COLOURS.length];
    for (const {holder, bounds} of areas) {
      L.rectangle(cornersOf(bounds), {color: colourOf(holder), stroke: false, fillOpacity: 0.4})
        .bindTooltip(h('span', '', holder), {sticky: true}).addTo(claims);
    }
    fill(holders, ...names.map((holder) => {
      const key = h('p', 'key', holder);
      key.style.setProperty('--key', colourOf(holder));
      return key;
    }), muted(found.more ? 'Only the first are drawn.' :
      names.length ? 'These are the claims of the present.' : 'Nothing is claimed.'));
  });
}

function sliceControls() {
  const world = currentWorld();
  const start = view.slice === null ? (known.land ? known.land.seaLevel : 0) : view.slice;
  // Most worlds have next to nothing beyond these, and the field takes any height.
  const min = String(Math.max(world ? world.minY : 0, -320));
  const max = String(Math.min(world ? world.maxY : 0, 320));
  const field = h('input', {type: 'number', name: 'slice', value: String(start)});
  const slider = h('input', {type: 'range', min, max, value: String(start)});
  const cut = choice('Cut the world at a height', {checked: view.slice !== null});
  const box = /** @type {HTMLInputElement} */ (cut.firstChild);
  const apply = () => change({slice: box.checked ? Math.trunc(Number(field.value)) : null});
  box.onchange = apply;
  slider.oninput = () => field.value = slider.value;
  slider.onchange = field.onchange = () => {
    slider.value = field.value;
    box.checked = true;
    apply();
  };
  slider.setAttribute('aria-label', 'Height');
  return section('Slice', cut, h('div', 'row ends', h('label', '', 'Height', field), slider));
}

export function openLayers() {
  openPanel('Layers', (closed) => {
    const legend = h('div', 'stack');
    function showLegend() {
      const {scale} = CHOICES.find(({overlay}) => overlay === view.overlay) || CHOICES[0];
      fill(legend, scale && h('div', 'heat'),
        scale && h('div', 'row spread muted', ...scale.map((text) => h('span', '', text))));
    }
    function togglePlayers() {
      showsPlayers = !showsPlayers;
      return showsPlayers ? playerMarkers.addTo(map) : playerMarkers.remove();
    }
    on(['overlay'], showLegend, closed);
    showLegend();
    return [
      section('Overlay', h('div', '', ...CHOICES.map(({overlay, title}) => choice(title, {
        type: 'radio', name: 'overlay', checked: overlay === view.overlay,
        onchange: () => change({overlay}),
      }))), legend, holders),
      sliceControls(),
      section('Markers', choice('Players', {checked: showsPlayers, onchange: togglePlayers})),
    ];
  }, 'layers');
}
