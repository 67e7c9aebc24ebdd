// Signing in and out. The token goes to the server once, and then lives in a cookie that no script
// can read.
import {ask, send} from './api.js';
import {control, find, messageOf} from './dom.js';
import {known} from './state.js';

const dialog = /** @type {HTMLDialogElement} */ (find('#sign-in'));

export async function loadSession() {
  const {name, role} = known.session = await ask('GET session');
  find('#sign-out').hidden = !name;
  find('#sign-out').title = `Signed in as ${name}, with the role ${role}`;
}

export function askToSignIn() {
  if (!dialog.open) dialog.showModal();
}

export function startSession() {
  dialog.addEventListener('cancel', (event) => event.preventDefault());
  find('#sign-in form').onsubmit = async (event) => {
    event.preventDefault();
    try {
      const token = encodeURIComponent(control('#sign-in label input').value.trim());
      await send('POST session', {}, {'Worldkeep-Token': token});
      location.reload();
    } catch (error) {
      find('#sign-in .problem').hidden = false;
      find('#sign-in .problem').textContent = messageOf(error);
    }
  };
  find('#sign-out').onclick = () => ask('DELETE session').then(() => location.reload());
}
