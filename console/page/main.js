// Puts the page together.
import {isSelecting, openBox} from './box.js';
import {openCell} from './cell.js';
import {control, find} from './dom.js';
import {follow} from './follow.js';
import {followHealth, openHealth} from './health.js';
import {openHistory} from './history.js';
import {followClaims, openLayers} from './layers.js';
import {followView, startMap} from './map.js';
import {closePanel} from './panel.js';
import {followPlayers, openPlayers} from './players.js';
import {search} from './search.js';
import {startSession} from './session.js';
import {announce, change, known, on, readAddress} from './state.js';
import {startTimeline} from './timeline.js';

function startTheme() {
  const {classList} = document.documentElement;
  const chosen = localStorage.getItem('theme');
  const prefersDark = matchMedia('(prefers-color-scheme: dark)').matches;
  classList.toggle('dark', chosen ? chosen === 'dark' : prefersDark);
  find('#theme').onclick = () =>
    localStorage.setItem('theme', classList.toggle('dark') ? 'dark' : 'light');
}

function startBar() {
  const tools = {
    layers: openLayers, players: openPlayers, history: openHistory, box: openBox,
    health: openHealth,
  };
  for (const [name, open] of Object.entries(tools)) {
    const tool = find(`#open-${name}`);
    tool.onclick = () => tool.getAttribute('aria-expanded') === 'true' ? closePanel() : open();
  }
  find('#close').onclick = closePanel;
  find('#world').onchange = () => change({
    world: control('#world').value, x: null, z: null, zoom: null, at: null, vs: null, slice: null,
  });
  find('#search').onsubmit = (event) => {
    event.preventDefault();
    search(control('#search input').value);
  };
  document.addEventListener('keydown', (event) => {
    if (event.key === 'Escape') closePanel();
    if (event.key !== '/' || event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    find('#search input').focus();
  });
}

startTheme();
startBar();
startSession();
on(['world'], () => {
  closePanel();
  followView();
});
startMap((x, z) => isSelecting() || !known.land || openCell(x, z));
startTimeline();
followPlayers();
followClaims();
followHealth();
window.onhashchange = () => {
  followView();
  readAddress();
  announce('land');
};
readAddress();
follow();
