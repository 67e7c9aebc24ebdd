// The panel that selects a box and rolls it back.
import {fill, find, h, muted} from './dom.js';
import {blockAt, cornersOf, map} from './map.js';
import {momentChoice} from './moments.js';
import {marks, openPanel} from './panel.js';
import {needsAdmin, preview} from './rollback.js';
import {currentWorld, on, view} from './state.js';

const OUTLINE = {color: '#fff', weight: 2, dashArray: '6 5', fillOpacity: 0.1, interactive: false};

export const isSelecting = () => find('#map').classList.contains('selecting');

/**
 * Has a drag on the map select.
 * @param {(bounds: Bounds) => void} select @param {AbortSignal} signal
 */
function dragToSelect(select, signal) {
  const element = find('#map');
  /** @type {{x: number, z: number} | null} */
  let start = null;
  element.classList.add('selecting');
  map.dragging.disable();
  element.addEventListener('pointerdown', (event) => {
    const onControl = event.target instanceof Element && event.target.closest('.leaflet-control');
    start = event.isPrimary && !onControl ? blockAt(map.mouseEventToLatLng(event)) : null;
  }, {signal});
  element.addEventListener('pointermove', (event) => {
    const end = blockAt(map.mouseEventToLatLng(event));
    if (start) select([start.x, start.z, end.x, end.z]);
  }, {signal});
  window.addEventListener('pointerup', () => start = null, {signal});
  signal.addEventListener('abort', () => {
    element.classList.remove('selecting');
    map.dragging.enable();
  });
}

export function openBox() {
  const world = currentWorld();
  if (!world) return;
  openPanel('Roll back a box', (closed) => {
    const centre = blockAt(map.getCenter());
    const inputs = Object.entries({
      x0: centre.x - 16, y0: '', z0: centre.z - 16, x1: centre.x + 15, y1: '', z1: centre.z + 15,
    }).map(([name, at]) => h('input', {type: 'number', name, required: at !== '', value: `${at}`}));
    inputs[1].placeholder = 'bottom';
    inputs[4].placeholder = 'top';
    const labels = inputs.map((input, i) =>
      h('label', '', `${i < 3 ? 'From' : 'To'} ${input.name[0]}`, input));
    const target = h('label');
    const out = h('div', 'stack');
    let to = momentChoice();

    const ends = [0, world.minY, 0, 0, world.maxY, 0];
    function corners() {
      const at = inputs.map((input, i) => input.value ? Number(input.value) : ends[i]);
      return [Math.min, Math.max].flatMap((pick) => [0, 1, 2].map((i) => pick(at[i], at[i + 3])));
    }

    // Each order gets an element of its own, so that no other's preview can be confirmed.
    function showBox() {
      const [x0, , z0, x1, , z1] = corners();
      marks.clearLayers();
      L.rectangle(cornersOf([x0, z0, x1, z1]), OUTLINE).addTo(marks);
      fill(out);
    }

    /** @param {Event} event */
    const onsubmit = (event) => {
      event.preventDefault();
      const [x0, y0, z0, x1, y1, z1] = corners();
      fill(out);
      preview(out.appendChild(h('div', 'stack')), {
        scope: {world: world.name, x0, y0, z0, x1, y1, z1}, to: Number(to.value),
        flags: [`--world=${world.name}`, `--box=${corners().join(',')}`],
      });
    };

    dragToSelect((bounds) => {
      [0, 2, 3, 5].forEach((input, i) => inputs[input].value = String(bounds[i]));
      showBox();
    }, closed);
    on(['at'], () => view.at !== null && fill(target, 'Back to', to = momentChoice()), closed);
    fill(target, 'Back to', to);
    showBox();
    return [
      needsAdmin(),
      h('form', {className: 'stack', onsubmit, oninput: showBox},
        muted('Drag over the map, or type the corners.'),
        h('div', 'row', ...labels.slice(0, 3)), h('div', 'row', ...labels.slice(3)),
        target, h('button', '', 'Preview')),
      out,
    ];
  }, 'box');
}
