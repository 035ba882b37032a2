/** A failure that the user is told about, as the host words its own. */
export class Problem extends Error {
  constructor(cause, remedy = "") {
    super(cause);
    this.remedy = remedy;
  }
}

/** Plain data, which can pass between the add-on's pages. */
export function describe(error) {
  return { cause: error.message, remedy: error.remedy ?? "" };
}
