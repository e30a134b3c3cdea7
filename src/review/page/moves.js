// The list of moves, and the card that says what the present one is worth.

// Engines' games have a comment such as "d=31, sd=44, …" on every move. Those would bury the list, and only the
// card shows them.
const ENGINE_FIGURES = /^(book,\s*)?\w+=\S*,/;

function moveTitle(node) {
  return `${moveNumber(node)} ${node.san}${signsOf(node)}`;
}

class MoveList {
  constructor(nodes, result, go) {
    this.box = document.getElementById("moves");
    this.buttons = new Map();
    this.go = go;
    this.box.replaceChildren();
    this.addAsides(nodes[0]);
    let row = null;
    for (const node of nodes.slice(1)) {
      if (!row || !moverOf(node)) {
        row = element("div", "row", element("span", "number", String(Math.ceil(node.ply / 2))));
        if (moverOf(node)) row.append(element("span", "gap", "…"));
        this.box.append(row);
      }
      row.append(this.button(node, node.san + signsOf(node), element("small", "", evalOf(node))));
      if (this.addAsides(node)) row = null;
    }
    if (result !== "vs") this.box.append(element("div", "result", result));
  }

  button(node, ...content) {
    const button = element("button", `move ${node.grade || ""}`, ...content);
    button.onclick = () => this.go(node);
    this.buttons.set(node, button);
    return button;
  }

  variation(first) {
    const line = element("span", "variation", ...first.preface.map((words) => element("q", "", words)));
    for (let node = first, needsNumber = true; node; node = node.next) {
      const number = needsNumber || !moverOf(node) ? moveNumber(node) : "";
      line.append(this.button(node, number + node.san + signsOf(node)), " ");
      for (const aside of node.asides) line.append(aside.san ? this.variation(aside) : element("q", "", aside));
      needsNumber = node.asides.length > 0;
    }
    return line;
  }

  // Returns whether there were any.
  addAsides(node) {
    const asides = node.asides.filter((aside) => aside.san || !ENGINE_FIGURES.test(aside));
    for (const aside of asides) {
      const isTrap = aside === variationOf(node, node.trap), isBetter = aside === variationOf(node, node.best);
      const label = (isTrap && "Trap ") || (isBetter && "Better ");
      const tone = (isTrap && "trap") || (isBetter && "best") || "";
      const content = aside.san ? this.variation(aside) : element("q", "", aside);
      this.box.append(element("div", `aside ${tone}`, label && element("b", "", label), content));
    }
    return asides.length > 0;
  }

  // Only the list scrolls, so that the board stays in view.
  show(node) {
    this.current?.removeAttribute("aria-current");
    this.current = this.buttons.get(node);
    this.current?.setAttribute("aria-current", "true");
    this.box.scrollTop = this.current ? this.current.offsetTop - this.box.clientHeight / 2 + 20 : 0;
  }
}

function swingOf(node) {
  const [before, after] = [node.parent, node].map((end) => Math.round(expectedScore(end, moverOf(node))));
  return `${SIDES[moverOf(node)]}’s expected score ${before > after ? `falls from ${before}% to` : "is"} ${after}%`;
}

// The mistake that lost the most, or else a brilliant move. Of equals, the first.
function keyMoment(nodes) {
  const faults = nodes.filter((node) => node.grade === "mistake" || node.grade === "blunder");
  return faults.sort((a, b) => dropOf(b) - dropOf(a))[0] || nodes.find((node) => node.grade === "brilliant");
}

// `nodes` are the main line.
function showVerdict(node, nodes, go) {
  const action = (label, className, target) => {
    const button = target && element("button", `action ${className}`, label);
    if (button) button.onclick = () => go(target);
    return button;
  };
  const title = node.move ? moveTitle(node) : "Start";
  let text = node.says || (node.wdl && node.move ? `${swingOf(node)}.` : "");
  let actions = [
    action(`See ${node.best}`, "best", variationOf(node, node.best)),
    action(`See ${node.trap}`, "trap", variationOf(node, node.trap)),
  ];
  if (node.branch) {
    const played = node.branch.of;
    let first = node;
    while (first.parent.branch) first = first.parent;
    const kind = { [played.best]: "The better line", [played.trap]: "The trap" }[first.san] || "A variation";
    text = `${kind}, in place of ${moveTitle(played)}`;
    actions = [action("Back to the game", "", played)];
  } else if (!node.move) {
    const key = keyMoment(nodes);
    text = key ? `The key moment is ${moveTitle(key)} ${swingOf(key)}.` : "Neither side makes a real mistake.";
    text += " Step through with the arrows.";
    actions = [action("See the key moment", key?.grade, key)];
  } else if (node.san.endsWith("#")) {
    text = node.says || "Checkmate.";
  }
  const card = document.getElementById("verdict");
  card.className = `card ${node.grade || ""}`;
  card.replaceChildren(
    element("div", "headline", node.grade && element("span", "chip", GRADES[node.grade].sign),
            element("h2", "", title), element("span", "eval", evalOf(node)), ...actions),
    element("p", "", text, node.best && ` ${swingOf(node)}.`),
    ...node.asides.filter((aside) => !aside.san).map((words) => element("q", "", words)));
}
