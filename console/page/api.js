// Requests to the console's server.

export class Refusal extends Error {
  /** @param {string} message @param {number} status 0 if the console did not answer */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** @param {unknown} error @param {number[]} statuses */
export const hasStatus = (error, ...statuses) =>
  error instanceof Refusal && statuses.includes(error.status);

/** @param {unknown} error */
export const isOffline = (error) => hasStatus(error, 0, 502, 503, 504);

/** @param {Arguments} values */
export function queryOf(values) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(values)) {
    if (value !== null && value !== undefined) query.set(name, String(value));
  }
  return query.toString();
}

/** @param {string} route @param {Arguments} values @param {Record<string, string>} headers */
export async function send(route, values, headers = {}) {
  const [method, path] = route.split(' ');
  const options = {method, headers: {'Worldkeep-Console': '1', ...headers}};
  const response = await fetch(`api/${path}?${queryOf(values)}`, options).catch(() => {
    throw new Refusal('the console does not answer', 0);
  });
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({error: `status ${response.status}`}));
  throw new Refusal(answer.error, response.status);
}

/**
 * @template {keyof Answers} Route
 * @param {Route} route @param {Arguments} values
 * @returns {Promise<Answers[Route]>}
 */
export const ask = async (route, values = {}) => (await send(route, values)).json();

/** @param {number} millis */
export const pause = (millis) => new Promise((resume) => setTimeout(resume, millis));
