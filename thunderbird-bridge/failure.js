// The window that says why a choice from the context menu was not carried out.

import { byId, showProblems } from "./view.js";

showProblems([Object.fromEntries(new URLSearchParams(location.search))]);
byId("close").addEventListener("click", () => window.close());
