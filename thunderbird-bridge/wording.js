// Puts the host's explanation into words.

export const NAMES = { spam: "Spam", unsure: "Unsure", ham: "Not spam" };

const OUTCOMES = {
  moved: "imapksvm moved it.",
  tagged: "imapksvm tagged it.",
  pending: "imapksvm is about to file it.",
  left: "imapksvm left it where it was.",
};

/** What the message was taught as outranks the watcher's decision, and that the model's view. */
export function verdictOf({ label, decision, verdict }) {
  return label ?? decision?.verdict ?? verdict;
}

export function summaryOf({ label, decision, note }) {
  const sentences = [];
  if (label) {
    sentences.push(`Learned as ${NAMES[label].toLowerCase()}.`);
  }
  if (decision) {
    const reason = decision.reason ? ` (${decision.reason})` : "";
    const judged = `Judged ${NAMES[decision.verdict].toLowerCase()} on arrival${reason}.`;
    sentences.push(judged, OUTCOMES[decision.outcome]);
  } else if (!label) {
    sentences.push("The watcher has not judged it; this is the model's view now.");
  }
  return [...sentences, note].join(" ");
}
