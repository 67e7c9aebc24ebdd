// The map: its terrain and overlays, and the way between blocks and Leaflet's coordinates.
import {find} from './dom.js';
import {change, known, on, shown, view} from './state.js';
import {TileLayer} from './tiles.js';

export const OVERLAYS = ['ticking', 'entities', 'bytes'];

export const map = L.map(find('#map'), {
  crs: L.CRS.Simple, minZoom: -21, maxZoom: 5, attributionControl: false, boxZoom: false,
  doubleClickZoom: false, preferCanvas: true,
}).setView([0, 0], 0);

const terrain = new TileLayer('terrain', 1);
const overlay = new TileLayer('overlay', 2);
const changes = new TileLayer('changes', 3);

/** Whether the map has been put where the view says. */
let placed = false;

const north = () => known.land && known.land.northUp ? 1 : -1;

/** @param {number} x @param {number} z @returns {L.Spot} */
export const middleOf = (x, z) => [north() * (z + 0.5), x + 0.5];

/** @param {Bounds} bounds @returns {L.Spot[]} */
export const cornersOf = ([x0, z0, x1, z1]) => [[north() * z0, x0], [north() * (z1 + 1), x1 + 1]];

/** @param {L.LatLng} at */
export const blockAt = (at) => ({x: Math.floor(at.lng), z: Math.floor(north() * at.lat)});

/** @param {number} x @param {number} z */
export const goTo = (x, z) => map.setView(middleOf(x, z), Math.max(map.getZoom(), 2));

function showWhole() {
  const bounds = known.land && known.land.bounds;
  map.fitBounds(cornersOf(bounds || [-256, -256, 255, 255]), {maxZoom: 2, animate: false});
}

function notePlace() {
  if (placed) change({...blockAt(map.getCenter()), zoom: map.getZoom()});
}

/** Goes to where the view says, once the land is known. */
export function followView() {
  placed = false;
}

/** @param {TileLayer} layer @param {Arguments | false} more */
function showLayer(layer, more) {
  if (!more) return layer.remove();
  const changed = known.land && known.land.changed;
  layer.show({...shown(), ...more}, changed && changed.map(([x0, z0, x1, z1]) =>
    north() > 0 ? [x0, -1 - z1, x1, -1 - z0] : [x0, z0, x1, z1]));
  return layer.addTo(map);
}

function showLayers() {
  const ready = known.land !== null;
  if (ready && !placed) {
    map.invalidateSize({pan: false});
    if (view.x === null || view.z === null) showWhole();
    else map.setView(middleOf(view.x, view.z), view.zoom || 0, {animate: false});
    placed = true;
    notePlace();
  }
  const overlaid = OVERLAYS.includes(view.overlay || '');
  showLayer(terrain, ready && {layer: 'terrain', slice: view.slice});
  showLayer(overlay, ready && overlaid && {layer: view.overlay});
  showLayer(changes, ready && view.vs !== null && {layer: 'changes', other: view.vs});
  find('#map').classList.toggle('dimmed', overlaid || view.vs !== null);
}

/** @param {(x: number, z: number) => void} pick is called for a click, and for Enter */
export function startMap(pick) {
  on(['land', 'vs', 'slice', 'overlay'], showLayers);
  on(['tick'], () => [terrain, overlay, changes].some((layer) => layer.failed) && showLayers());
  map.on('moveend', notePlace);
  map.on('click', ({latlng}) => pick(blockAt(latlng).x, blockAt(latlng).z));
  map.on('mousemove', ({latlng}) => {
    find('#pointer').hidden = false;
    find('#pointer').textContent = `x ${blockAt(latlng).x}, z ${blockAt(latlng).z}`;
  });
  find('#map').addEventListener('keydown', (event) => {
    const {x, z} = blockAt(map.getCenter());
    if (event.key === 'Enter' && event.target === event.currentTarget) pick(x, z);
  });
  find('#whole').onclick = showWhole;
  new ResizeObserver(() => map.invalidateSize({pan: true})).observe(find('#map'));
}
