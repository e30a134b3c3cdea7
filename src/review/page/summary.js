// What is said of a whole game: its turning points, its tally, and its entry in the index.

// Of the turning points. Lesser moves only make up the least number.
const LEAST = 3, MOST = 6;

// Faults count by the points that they lose. A brilliant move ranks with a large blunder.
function importanceOf(node) {
  if (node.grade === "brilliant") return 40;
  if (node.grade === "good") return 7;
  return dropOf(node);
}

function showTurningPoints(nodes, isFlipped, go) {
  const marked = nodes.filter((node) => node.grade);
  const chosen = marked.sort((a, b) => importanceOf(b) - importanceOf(a))
    .filter((node, rank) => rank < (node.grade === "good" || node.grade === "inaccuracy" ? LEAST : MOST));
  const cards = chosen.sort((a, b) => a.ply - b.ply).map((node) => {
    const words = element("span", "words", element("span", "kicker", GRADES[node.grade].name),
                          element("b", "", moveTitle(node)), element("span", "", swingOf(node)));
    const card = element("button", `moment card ${node.grade}`, new Board(true).show(node, isFlipped), words);
    card.onclick = () => go(node);
    return card;
  });
  const none = element("p", "quiet", "None: no move changed the chances by much.");
  document.getElementById("moments").replaceChildren(...(cards.length ? cards : [none]));
}

const accuracyText = (data, side) => (accuracyOf(data, side) ? `${accuracyOf(data, side)}%` : "–");

function showTally(data, nodes, go) {
  const row = (className, label, cellOf, cell = "td") =>
    element("tr", className, element("th", "", ...label), ...[0, 1].map((side) => element(cell, "", cellOf(side))));
  // Each click on a count goes to the next of those moves.
  const counter = (found) => {
    if (!found.length) return element("span", "quiet", "0");
    const button = element("button", "count", String(found.length));
    let turn = 0;
    button.onclick = () => go(found[turn++ % found.length]);
    return button;
  };
  const rows = [
    row("", [], (side) => playerName(data, side), "th"),
    row("accuracies", ["Accuracy"], (side) => accuracyText(data, side)),
    ...Object.entries(GRADES).map(([grade, { sign, plural }]) =>
      row(grade, [element("span", "chip", sign), plural], (side) =>
        counter(nodes.filter((node) => node.grade === grade && moverOf(node) === side)))),
  ];
  if (nodes.some((node) => node.natural || node.trap)) {
    for (const [label, field] of [["Traps fallen into", "natural"], ["Traps avoided", "trap"]])
      rows.push(row("", [label], (side) => counter(nodes.filter((node) => node[field] && moverOf(node) === side))));
  }
  document.getElementById("tally").replaceChildren(...rows);
}

function playerLine(data, side, clock) {
  return [
    element("i", `swatch share-${2 * side}`),
    element("b", "name", playerName(data, side)),
    element("span", "quiet", tagOf(data, `${SIDES[side]}Elo`)),
    element("span", "clock", clock),
    element("span", "accuracy", element("b", "", accuracyText(data, side)), " accuracy"),
  ];
}

function indexEntry(data, number) {
  const positions = data.line.filter((entry) => entry.wdl);
  const moves = Math.ceil((positions.length - 1) / 2);
  const facts = [occasionOf(data), `${moves} move${moves === 1 ? "" : "s"}`].filter((fact) => fact).join(" · ");
  const link = element("a", "card",
    element("span", "top", element("span", "kicker", facts), element("b", "", resultOf(data).replace("vs", ""))),
    ...[0, 1].map((side) => element("span", "player", ...playerLine(data, side))), chartPicture(positions));
  link.href = `#${number}`;
  return element("li", "", link);
}
