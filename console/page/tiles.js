// Layers of tiles that fill in as the server draws them, and keep their picture until the next.
import {isOffline, send} from './api.js';
import {find, messageOf} from './dom.js';
import {plural} from './format.js';

// A browser has six connections, and the rest of the page needs some.
const AT_ONCE = 3;

/**
 * @typedef {object} Tile
 * @property {HTMLCanvasElement} canvas
 * @property {{x: number, y: number, level: number}} at
 * @property {string} edition
 * @property {number} missing columns
 */

/** @type {Map<Tile, TileLayer>} */
const waiting = new Map();
/** @type {Set<Tile>} */
const loading = new Set();
let failure = '';

function showProgress() {
  const tiles = new Set([...waiting.keys(), ...loading]);
  const missing = [...tiles].reduce((sum, tile) => sum + tile.missing, 0);
  find('#map').setAttribute('aria-busy', String(tiles.size > 0));
  find('#drawing').hidden = missing === 0 && !failure;
  find('#drawing').textContent = failure || `Drawing: ${plural(missing, 'column')} to go`;
}

/** @param {Tile} tile @param {TileLayer} layer */
async function draw(tile, layer) {
  const response = await send('GET tile', {...layer.subject, ...tile.at, known: tile.edition});
  if (response.status === 200) {
    const picture = await createImageBitmap(await response.blob());
    const context = /** @type {CanvasRenderingContext2D} */ (tile.canvas.getContext('2d'));
    context.globalCompositeOperation = 'copy';
    context.drawImage(picture, 0, 0);
    picture.close();
  }
  tile.edition = response.headers.get('Worldkeep-Edition') || '0';
  tile.missing = Number(response.headers.get('Worldkeep-Missing'));
  if (tile.missing > 0 && layer.tiles.has(tile.canvas)) waiting.set(tile, layer);
}

/** @param {Tile} tile @param {Bounds} bounds */
function touches({at}, bounds) {
  const [left, top, right, bottom] = bounds.map((block) => Math.floor(block / 256 / 2 ** at.level));
  return left <= at.x && at.x <= right && top <= at.y && at.y <= bottom;
}

function work() {
  for (const [tile, layer] of waiting) {
    if (loading.size === AT_ONCE) break;
    if (loading.has(tile)) continue;
    waiting.delete(tile);
    loading.add(tile);
    draw(tile, layer).catch((error) => {
      layer.failed = true;
      if (!isOffline(error)) failure = messageOf(error);
    }).finally(() => {
      loading.delete(tile);
      work();
    });
  }
  showProgress();
}

export class TileLayer extends L.GridLayer {
  /** @param {string} className @param {number} zIndex */
  constructor(className, zIndex) {
    super({className, zIndex, minZoom: -21, maxNativeZoom: 0, keepBuffer: 1, updateWhenIdle: false,
      updateWhenZooming: false});
    /** @type {Arguments} */
    this.subject = {};
    /** @type {Map<HTMLCanvasElement, Tile>} */
    this.tiles = new Map();
    this.failed = false;
    this.on('tileunload', (event) => {
      const tile = this.tiles.get(event.tile);
      if (tile) waiting.delete(tile);
      this.tiles.delete(event.tile);
    });
  }

  /** @param {L.Coords} coords */
  createTile({x, y, z}) {
    const canvas = Object.assign(document.createElement('canvas'), {width: 256, height: 256});
    const tile = {canvas, at: {x, y, level: -z}, edition: '0', missing: 0};
    this.tiles.set(canvas, tile);
    waiting.set(tile, this);
    work();
    return canvas;
  }

  /**
   * Asks for tiles again.
   * @param {Arguments} subject
   * @param {Bounds[] | null} changed where the same subject needs it, in blocks right and down
   */
  show(subject, changed) {
    const all = this.failed || JSON.stringify(subject) !== JSON.stringify(this.subject);
    this.subject = subject;
    this.failed = false;
    failure = '';
    for (const tile of this.tiles.values()) {
      if (all || !changed || changed.some((each) => touches(tile, each))) waiting.set(tile, this);
    }
    work();
  }
}
