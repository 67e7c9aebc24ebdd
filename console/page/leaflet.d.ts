// The part of Leaflet that the page uses. Debian has no types for it. A tooltip or an icon takes only
// an element here, since Leaflet reads a string as HTML.
declare namespace L {
  interface LatLng { lat: number; lng: number }
  type Spot = [lat: number, lng: number];
  interface Coords { x: number; y: number; z: number }
  interface Event { latlng: LatLng; tile: HTMLCanvasElement }

  class Layer {
    addTo(parent: Map | LayerGroup): this;
    remove(): this;
    on(events: string, listener: (event: Event) => void): this;
    bindTooltip(content: HTMLElement, options?: { sticky: boolean }): this;
  }
  class LayerGroup extends Layer { clearLayers(): this }
  class GridLayer extends Layer {
    constructor(options: object);
    createTile(coords: Coords): HTMLElement;
  }
  interface Map {
    on(events: string, listener: (event: Event) => void): this;
    setView(centre: Spot, zoom: number, options?: { animate: boolean }): this;
    fitBounds(bounds: Spot[], options: { maxZoom: number; animate: boolean }): this;
    getCenter(): LatLng;
    getZoom(): number;
    invalidateSize(options: { pan: boolean }): this;
    mouseEventToLatLng(event: MouseEvent): LatLng;
    dragging: { enable(): void; disable(): void };
  }
  const CRS: { Simple: object };
  function map(element: HTMLElement, options: object): Map;
  function layerGroup(): LayerGroup;
  function rectangle(bounds: Spot[], style: object): Layer;
  function circleMarker(at: Spot, style: object): Layer;
  function marker(at: Spot, options: { icon: object; title: string }): Layer;
  function divIcon(options: { html: HTMLElement; className: string; iconSize: number[] }): object;
}
