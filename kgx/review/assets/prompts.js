// The dialog that asks for a new label or for a concept.

const CHOICES_SHOWN = 40;

/** `respond(text)` gives the hint, and the choices if there are any to make; `done` gets the choice or the text. */
function ask({ title, value = "", placeholder = "", respond, done }) {
  const input = byId("prompt-input");
  let choices;
  let cursor = 0;
  const finish = (answer) => {
    if (!answer) return;
    byId("prompt").close();
    done(answer);
  };
  const confirm = () => finish(choices ? choices[cursor] : input.value.trim());
  const drawChoice = (node, index) =>
    html(
      "div",
      {
        id: `choice-${index}`,
        class: "choice",
        role: "option",
        "aria-selected": String(index === cursor),
        onclick: () => finish(node),
      },
      html(
        "span",
        { class: "lines" },
        html("b", { class: "clip" }, labelOf(node)),
        html("small", { class: "clip" }, pathOf(node)),
      ),
      node.kind === "term" && data.thesaurus && html("span", { class: "tag term" }, "new"),
    );
  const draw = () => {
    byId("prompt-choices").hidden = !choices;
    byId("prompt-choices").replaceChildren(...(choices ?? []).map(drawChoice));
    input.setAttribute("aria-activedescendant", `choice-${cursor}`);
    byId(`choice-${cursor}`)?.scrollIntoView({ block: "nearest" });
  };
  input.oninput = () => {
    const response = respond(input.value);
    [choices, cursor] = [response.choices, 0];
    byId("prompt-hint").textContent = response.hint ?? "";
    draw();
  };
  input.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || (event.key !== "Enter" && !(step && choices?.length))) return;
    event.preventDefault();
    if (!step) return confirm();
    cursor = (cursor + step + choices.length) % choices.length;
    draw();
  };
  byId("prompt-confirm").onclick = confirm;
  byId("prompt-title").textContent = title;
  Object.assign(input, { value, placeholder });
  input.oninput();
  byId("prompt").showModal();
  input.select();
}

/** The node itself and everything under it, none of which can become its parent. */
function branchOf(node) {
  const branch = new Set([node]);
  for (const member of branch) hierarchy.childrenOf(member).forEach((child) => branch.add(child));
  return branch;
}

function askForConcept(node, title, done) {
  const branch = branchOf(node);
  const isConcept = (other) =>
    other.kind === "concept" ||
    (statusOf(other) !== "reject" && placeOf(other).is === "child" && (other.kind === "term" || isMerged(other)));
  const allowed = nodes.filter((other) => !branch.has(other) && isConcept(other));
  const respond = (text) => {
    const query = searchable(text).trim();
    if (!query) {
      const proposed = new Set([...node.matches, ...node.parents].map((proposal) => homeOf(proposal.node)));
      return {
        choices: [...proposed].filter((other) => allowed.includes(other)),
        hint: "Type to search all concepts.",
      };
    }
    const words = query.split(" ");
    const rank = (other) => (searchText(other).startsWith(query) ? 0 : 1000) + labelOf(other).length;
    const found = allowed.filter((other) => hasWords(other, words)).map((other) => [rank(other), other]);
    const choices = found
      .sort(([a], [b]) => a - b)
      .slice(0, CHOICES_SHOWN)
      .map(([, other]) => other);
    return { choices, hint: `${counted(found.length, "concept")} found.` };
  };
  ask({ title, placeholder: "Search concepts", respond, done });
}

function askForLabel(node, done) {
  const respond = (text) => {
    const owner = nodesByLabel.get(text.trim().toLowerCase());
    return { hint: owner && owner !== node ? `“${owner.label}” exists already. Should this be its synonym?` : "" };
  };
  ask({ title: `Rename “${node.label}”`, value: labelOf(node), respond, done });
}
