// The connection to imapksvm, which makes every decision.

import { Problem } from "./problem.js";

/** Written by `imapksvm thunderbird install`: the host's name, and the accounts it serves. */
export const setup = fetch("setup.json").then(response => response.json());

const waiting = new Map();
let port = null;
let lastId = 0;

export async function ask(request) {
  const { host } = await setup;
  port ??= connect(host);
  const id = ++lastId;
  return new Promise((resolve, reject) => {
    waiting.set(id, { resolve, reject });
    port.postMessage({ id, ...request });
  });
}

function connect(host) {
  const opened = messenger.runtime.connectNative(host);
  opened.onMessage.addListener(settle);
  opened.onDisconnect.addListener(abandon);
  return opened;
}

function settle({ id, result, problem }) {
  const { resolve, reject } = waiting.get(id);
  waiting.delete(id);
  if (problem) {
    reject(new Problem(problem.cause, problem.remedy));
  } else {
    resolve(result);
  }
}

/** The next request starts the host again. */
function abandon() {
  port = null;
  const problem = new Problem(
    "The add-on cannot reach imapksvm.",
    "Quit Thunderbird and run `imapksvm thunderbird install`."
  );
  waiting.forEach(({ reject }) => reject(problem));
  waiting.clear();
}
