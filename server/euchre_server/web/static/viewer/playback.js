// A place in a game's frames, which can move on by itself at a human pace.

/** @import { Frame, Game, Hand, Moment } from "./table.js" */

/** Milliseconds for which each kind of frame stays. @type {Record<string, number>} */
const DWELL = {
  deal: 2400,
  pass: 1000,
  call: 2000,
  discard: 1600,
  play: 1000,
  trick: 2000,
  outcome: 3200,
  result: 7000,
};
const DWELL_ON_REMARK = 2500;

export class Playback {
  index = 0;
  speed = 1;
  playing = false;
  timer = 0;
  /** The frames that stay as long as one with a remark. @type {Set<string>} */
  lingering = new Set();

  /**
   * @param {Game} game
   * @param {() => void} changed
   * @param {() => void} [finished] Called once the result has had its time.
   */
  constructor(game, changed, finished) {
    this.changed = changed;
    this.finished = finished;
    /** @type {Moment[]} */
    this.moments = game.hands.flatMap((/** @type {Hand} */ hand) =>
      hand.frames.map((/** @type {Frame} */ frame) => ({ hand, frame })),
    );
    const last = this.moments.at(-1);
    const frame = {
      ...last?.frame,
      ...game.result,
      id: "result",
      kind: "result",
      trick: [],
      calls: {},
    };
    this.moments.push({ hand: last?.hand, frame });
    this.last = this.moments.length - 1;
  }

  get moment() {
    return this.moments[this.index];
  }

  /** @type {(index: number, playing?: boolean) => void} */
  go(index, playing = false) {
    clearTimeout(this.timer);
    this.index = Math.max(0, Math.min(this.last, index));
    const ended = this.index === this.last;
    this.playing = playing && (!ended || Boolean(this.finished));
    if (this.playing) {
      const { id, kind, remarks } = this.moment.frame;
      const more = remarks || this.lingering.has(id) ? DWELL_ON_REMARK : 0;
      const next = () => (ended ? this.finished?.() : this.go(this.index + 1, true));
      this.timer = setTimeout(next, (DWELL[kind] + more) / this.speed);
    }
    this.changed();
  }

  toggle() {
    if (this.playing) this.go(this.index);
    else this.go(this.index === this.last ? 0 : this.index + 1, true);
  }

  /** The nearest deal before or after this frame, or else that end of the game. @param {1 | -1} way */
  deal(way) {
    let index = this.index + way;
    while (this.moments[index] && this.moments[index].frame.kind !== "deal") index += way;
    return index;
  }
}
