// Shows the index or a game, and follows the keys, the buttons and the address. That is #GAME or #GAME/PLY.

const byId = (id) => document.getElementById(id);
const GAMES = [...document.querySelectorAll("script[type='application/json']")].map((script) =>
  JSON.parse(script.textContent));

class GameView {
  constructor(number) {
    this.number = number;
    this.data = GAMES[number - 1];
    this.nodes = readGame(this.data);
    this.isFlipped = false;
    this.board = new Board(false);
    this.chart = new Chart(this.nodes, (node) => this.go(node));
    this.list = new MoveList(this.nodes, resultOf(this.data), (node) => this.go(node));
    byId("board").replaceChildren(this.board.svg);
    showTally(this.data, this.nodes, (node) => this.goAndLook(node));
    showTurningPoints(this.nodes, false, (node) => this.goAndLook(node));

    const [white, black] = [0, 1].map((side) => playerName(this.data, side));
    document.title = `${white} ${resultOf(this.data)} ${black}`;
    byId("title").replaceChildren(element("span", "", white), " ", element("span", "score", resultOf(this.data)),
                                  " ", element("span", "", black));
    byId("occasion").textContent =
      [occasionOf(this.data), tagOf(this.data, "Opening")].filter((part) => part).join(" · ") || "Game review";
    byId("siblings").hidden = GAMES.length < 2;
    byId("all-games").textContent = `Game ${number} of ${GAMES.length}`;
    byId("previous-game").href = `#${((number + GAMES.length - 2) % GAMES.length) + 1}`;
    byId("next-game").href = `#${(number % GAMES.length) + 1}`;
  }

  // In a variation, the move of the game that it replaces.
  get mainNode() {
    return this.node.branch ? this.node.branch.of : this.node;
  }

  clockOf(side) {
    let node = this.mainNode;
    while (node && !(node.clock && moverOf(node) === side)) node = node.parent;
    return node?.clock;
  }

  go(node) {
    if (!node) return;
    this.node = node;
    this.board.show(node, this.isFlipped);
    this.chart.show(this.mainNode);
    showVerdict(node, this.nodes, (target) => this.go(target));
    this.list.show(node);
    [byId("bottom-player"), byId("top-player")].forEach((bar, place) => {
      const side = this.isFlipped ? 1 - place : place;
      bar.replaceChildren(...playerLine(this.data, side, this.clockOf(side)));
    });
    // Safari refuses many changes of the address in a row.
    clearTimeout(this.timer);
    const address = `#${this.number}/${this.nodes.indexOf(this.mainNode)}`;
    this.timer = setTimeout(() => history.replaceState(null, "", address), 300);
  }

  goAndLook(node) {
    this.go(node);
    byId("table").scrollIntoView({ block: "nearest" });
  }

  goToMark(direction) {
    const marked = this.nodes.filter((node) => node.says);
    if (direction < 0) marked.reverse();
    this.go(marked.find((node) => direction * (node.ply - this.mainNode.ply) > 0) || marked[0]);
  }

  flip() {
    this.isFlipped = !this.isFlipped;
    showTurningPoints(this.nodes, this.isFlipped, (node) => this.goAndLook(node));
    this.go(this.node);
  }
}

let view = null;

// By the id of the button, if there is one: its key, and what it does.
const COMMANDS = {
  first: ["Home", () => view.go(view.nodes[0])],
  back: ["ArrowLeft", () => view.go(view.node.parent)],
  forward: ["ArrowRight", () => view.go(view.node.next)],
  last: ["End", () => view.go(view.nodes[view.nodes.length - 1])],
  "previous-mark": ["ArrowUp", () => view.goToMark(-1)],
  "next-mark": ["ArrowDown", () => view.goToMark(1)],
  "leave-line": ["Escape", () => view.go(view.mainNode)],
  flip: ["f", () => view.flip()],
};

function followAddress() {
  const [wanted, ply] = location.hash.slice(1).split("/").map(Number);
  const number = GAMES.length === 1 ? 1 : wanted;
  const isGame = Boolean(GAMES[number - 1]);
  clearTimeout(view?.timer);
  byId("game").hidden = !isGame;
  byId("index").hidden = isGame;
  view = isGame ? new GameView(number) : null;
  const human = view && tagOf(view.data, "LeewardHumanNet").replace(/\.(pb|onnx)(\.gz)?$/, "");
  byId("level").textContent = human ? `What “players at this level” would do is predicted by the net ${human}.` : "";
  if (view) {
    view.go(view.nodes[ply] || view.nodes[0]);
    scrollTo(0, 0);
    return;
  }
  document.title = byId("index-title").textContent = GAMES.length ? `${GAMES.length} games` : "No game could be read";
  if (!byId("games").firstChild) GAMES.forEach((data, index) => byId("games").append(indexEntry(data, index + 1)));
}

for (const [id, [, command]] of Object.entries(COMMANDS)) byId(id)?.addEventListener("click", command);

document.addEventListener("keydown", (event) => {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const [, command] = Object.values(COMMANDS).find(([name]) => name === key) || [];
  if (!view || !command || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  command();
});

// A swipe across the board turns to the next move or the one before.
let swipeStart = 0;
byId("board").addEventListener("pointerdown", (event) => (swipeStart = event.clientX));
byId("board").addEventListener("pointerup", (event) => {
  const distance = event.clientX - swipeStart;
  if (event.pointerType === "touch" && Math.abs(distance) > 30)
    view.go(distance < 0 ? view.node.next : view.node.parent);
});

addEventListener("hashchange", followAddress);
followAddress();
