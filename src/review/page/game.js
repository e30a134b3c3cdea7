// From a game's data to a tree of positions.
//
// The data has `tags`, `fen`, `result` and `line`. A line lists, in the order of the PGN:
//   a move       {san, move: [from, to, kind]}, and in the main line wdl, eval, and perhaps grade and says
//   a comment    a string
//   a sign       {sign}, such as "±"
//   a variation  a line of its own, which starts with {added}: whether the review has added it
// The main line starts with an entry for the first position. Squares count from a1 = 0 to h8 = 63.

const GRADES = {
  brilliant: { sign: "!!", name: "Brilliant", plural: "Brilliant moves" },
  good: { sign: "!", name: "Good move", plural: "Good moves" },
  inaccuracy: { sign: "?!", name: "Inaccuracy", plural: "Inaccuracies" },
  mistake: { sign: "?", name: "Mistake", plural: "Mistakes" },
  blunder: { sign: "??", name: "Blunder", plural: "Blunders" },
};
const SIDES = ["White", "Black"];
const EN_PASSANT = 5, CASTLING = 6; // Kinds 1 to 4 are promotions.

// All text reaches the page through these two, and so is never read as markup.
function element(name, className, ...children) {
  const made = document.createElement(name);
  if (className) made.className = className;
  made.append(...children.filter((child) => child));
  return made;
}

function shape(name, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.append(...children);
  return made;
}

// A piece keeps its id as it moves, which lets the board slide it.
function piecesOf(placement) {
  const pieces = Array(64).fill(null);
  placement.split("/").forEach((row, index) => {
    let square = 56 - 8 * index;
    for (const letter of row) {
      if (letter <= "8") square += Number(letter);
      else pieces[square] = { id: square++, type: letter.toLowerCase(), side: letter < "a" ? 0 : 1 };
    }
  });
  return pieces;
}

// Castling comes as the king moving onto its rook.
function destinationOf([from, to, kind]) {
  return kind === CASTLING ? (from & 56) + (to > from ? 6 : 2) : to;
}

function piecesAfter(before, move) {
  const [from, to, kind] = move;
  const pieces = before.slice();
  if (from === to) return pieces; // A null move.
  pieces[from] = pieces[to] = null;
  if (kind === EN_PASSANT) pieces[(from & 56) + (to & 7)] = null;
  if (kind === CASTLING) pieces[(from & 56) + (to > from ? 5 : 3)] = before[to];
  const promotes = kind >= 1 && kind <= 4;
  pieces[destinationOf(move)] = promotes ? { ...before[from], type: "pnbrq"[kind] } : before[from];
  return pieces;
}

// Commands such as [%clk 0:03:21] are data, and not for reading.
function takeComment(node, comment) {
  const words = comment.replace(/\[%(\w+)\s*([^\][]*)\]/g, (_, name, value) => {
    if (name === "clk") node.clock = value.trim().replace(/^0:/, "");
    if (name === "cal" || name === "csl") node.drawings.push(...value.split(",").map((item) => item.trim()));
    return "";
  }).trim();
  if (words) node.asides.push(words);
}

// A node is a position, with the move that has led to it. Its asides are its comments, and the first nodes of
// the variations that replace its move.
function newNode(fields) {
  return { signs: [], asides: [], drawings: [], ...fields };
}

// Returns the line's nodes. `parent` is the position before its first move.
function readLine(entries, parent, branch) {
  const nodes = [];
  const preface = branch ? newNode({}) : parent; // It takes what stands before the first move.
  let last = preface;
  for (const entry of entries) {
    if (typeof entry === "string") {
      takeComment(last, entry);
    } else if (Array.isArray(entry)) {
      const origin = { of: last.branch ? last.branch.of : last, added: entry[0].added };
      const [first] = readLine(entry.slice(1), last.parent, origin);
      if (first) last.asides.push(first);
    } else if (entry.sign) {
      last.signs.push(entry.sign);
    } else {
      const before = nodes.length ? last : parent;
      const pieces = piecesAfter(before.pieces, entry.move);
      last = newNode({ ...entry, parent: before, ply: before.ply + 1, pieces, branch });
      if (nodes.length || !branch) before.next = last;
      else last.preface = preface.asides;
      nodes.push(last);
    }
  }
  return nodes;
}

// The positions of the main line, from the first.
function readGame(data) {
  const [placement, side, , , , number] = data.fen.split(" ");
  const ply = 2 * (number - 1) + (side === "b" ? 1 : 0);
  const root = newNode({ ...data.line[0], ply, pieces: piecesOf(placement) });
  return [root, ...readLine(data.line.slice(1), root, null)];
}

// Empty if the tag is missing or says that its value is unknown.
function tagOf(data, name) {
  const [, value = ""] = data.tags.find((tag) => tag[0] === name) || [];
  return /^[?.\-\s]*$/.test(value) ? "" : value.replace(/\\(["\\])/g, "$1");
}

const playerName = (data, side) => tagOf(data, SIDES[side]) || SIDES[side];
const accuracyOf = (data, side) => tagOf(data, `Leeward${SIDES[side]}Accuracy`);
const moverOf = (node) => (node.ply + 1) % 2;
const moveNumber = (node) => Math.ceil(node.ply / 2) + (moverOf(node) ? "…" : ".");
const resultOf = (data) => (data.result === "*" ? "vs" : data.result.replaceAll("1/2", "½").replace("-", "–"));
const evalOf = (node) => (node.eval || "").replace(/^(?=\d*\.\d*[1-9]|[1-9])/, "+").replace("-", "−");

// In per cent.
function expectedScore(node, side) {
  return (node.wdl[side ? 2 : 0] + node.wdl[1] / 2) / 10;
}

// The points that a move of the main line has lost.
function dropOf(node) {
  return expectedScore(node.parent, moverOf(node)) - expectedScore(node, moverOf(node));
}

// The user's own judgement of a move stands in place of the review's.
function signsOf(node) {
  const isJudged = node.signs.some((sign) => /^[!?]/.test(sign));
  return (node.grade && !isJudged ? GRADES[node.grade].sign : "") + node.signs.join(" ");
}

function variationOf(node, san) {
  return node.asides.find((aside) => san && aside.san === san);
}

function occasionOf(data) {
  const site = tagOf(data, "Site");
  const date = tagOf(data, "Date").replace(/\.\?.*/, "").replaceAll(".", "-");
  return [tagOf(data, "Event"), site.includes("://") ? "" : site, date].filter((part) => part).join(" · ");
}
