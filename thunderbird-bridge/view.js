// Builds the pages' content. Mail is hostile, so strings only ever become text nodes.

export const byId = id => document.getElementById(id);

export function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

export function showProblems(problems) {
  const rows = problems.map(({ cause, remedy }) =>
    element("p", "problem", element("strong", "", cause), " ", ...withCommands(remedy))
  );
  byId("problems").replaceChildren(...rows);
}

function withCommands(remedy) {
  return remedy.split("`").map((part, index) => (index % 2 ? element("code", "", part) : part));
}
