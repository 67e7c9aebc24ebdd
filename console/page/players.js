// Players: their markers on the map, their list, and one's place and items then and now.
import {ask} from './api.js';
import {button, entry, facts, fill, h, list, load, muted, table} from './dom.js';
import * as format from './format.js';
import {goTo, map, middleOf} from './map.js';
import {momentChoice} from './moments.js';
import {marks, openPanel} from './panel.js';
import {needsAdmin, preview} from './rollback.js';
import {known, on, shown, view} from './state.js';

/** @param {PlayerId} player */
const labelOf = (player) => player.name || player.player;

/** @param {Player | null} player @param {string} id */
const quantityOf = (player, id) => (player && player.items || [])
  .reduce((sum, stack) => sum + (stack.id === id ? stack.quantity : 0), 0);

/** @param {Player | null} player */
const whereIs = (player) =>
  player ? [player.world, format.place(player.place)].filter(Boolean).join(': ') : 'Not stored';

/** @param {PlayerId} who @param {string} to a revision, or empty */
async function thenAndNow({group, player}, to) {
  const who = {world: view.world, group, player};
  const {player: now} = await ask('GET player', who);
  const {player: then} = to ? await ask('GET player', {...who, at: to}) : {player: null};
  marks.clearLayers();
  const stacks = [then, now].flatMap((each) => each && each.items || []);
  const rows = [...new Set(stacks.map(({id}) => id))].sort().map((id) => {
    const [was, is] = [quantityOf(then, id), quantityOf(now, id)];
    const trend = !to || is === was ? '' : is > was ? 'good' : 'bad';
    return [id, to && format.number(was), h('span', trend, format.number(is))];
  });
  if (then && now && then.place && then.world === now.world) {
    L.circleMarker(middleOf(then.place[0], then.place[2]), {color: '#fff', radius: 6})
      .bindTooltip(h('span', '', `${labelOf(then)}, then`)).addTo(marks);
  }
  return [
    facts(to ? [['Then', whereIs(then)], ['Now', whereIs(now)]] : [['Now', whereIs(now)]]),
    rows.length ? table(['Item', to && 'Then', 'Now'], rows) : muted('No items.'),
  ];
}

/** @param {PlayerId} who */
export function openPlayer(who) {
  openPanel(labelOf(who), (closed) => {
    const target = h('label');
    const content = h('div', 'stack');
    const out = h('div', 'stack');
    let to = momentChoice();
    const compare = () => load(content, thenAndNow(who, to.value));
    const start = button('Preview a rollback of the inventory', () => {
      fill(out);
      preview(out.appendChild(h('div', 'stack')), {
        scope: {group: who.group, player: who.player}, to: Number(to.value),
        flags: [`--player=${who.player}`, `--group=${who.group}`, '--inventory'],
      });
    });

    function offerMoments() {
      fill(target, 'Then', to = momentChoice());
      start.disabled = !to.value;
      compare();
    }

    target.onchange = () => {
      fill(out);
      compare();
    };
    on(['at'], offerMoments, closed);
    on(['stale'], compare, closed);
    offerMoments();
    if (!who.group) {
      return [target, content, muted('No rollback changes the file in which the game keeps them.')];
    }
    const id = muted(`${who.player}, in group ${who.group}`);
    return [target, content, needsAdmin(), start, out, id];
  }, 'players');
}

/** @param {Player} player */
export const playerEntry = (player) => entry(labelOf(player),
  player.here ? format.place(player.place) : player.world, '', () => {
    if (player.here && player.place) goTo(player.place[0], player.place[2]);
    openPlayer(player);
  });

export function openPlayers() {
  openPanel('Players', (closed) => {
    const content = h('div', 'stack');
    const show = () => load(content, ask('GET players', shown()).then(({players, total}) => {
      return [
        list(players.map(playerEntry), known.session.name ?
          'No player is stored that this token reaches.' : 'No player has been saved yet.'),
        total > players.length &&
          muted(`These were saved last, of ${format.number(total)}. Search finds any by name.`),
      ];
    }));
    on(['at'], show, closed);
    return [show()];
  }, 'players');
}

export const playerMarkers = L.layerGroup().addTo(map);

export function followPlayers() {
  let drawn = '';
  let turn = 0;
  on(['land', 'tick'], async () => {
    const own = ++turn;
    const answer = known.land ? await ask('GET players', shown()).catch(() => null) : {players: []};
    if (!answer || own !== turn || JSON.stringify(answer.players) === drawn) return;
    drawn = JSON.stringify(answer.players);
    playerMarkers.clearLayers();
    for (const player of answer.players) {
      if (!player.here || !player.place) continue;
      const html = h('span', {hidden: answer.players.length > 50}, labelOf(player));
      const icon = L.divIcon({html, className: 'player', iconSize: [14, 14]});
      L.marker(middleOf(player.place[0], player.place[2]), {icon, title: labelOf(player)})
        .on('click keypress', () => openPlayer(player)).addTo(playerMarkers);
    }
  });
}
