import jestSequencer from "@jest/test-sequencer";

const Sequencer = jestSequencer.default ?? jestSequencer;
const isUnit = ({ context }) => Number(context.config.displayName.name === "unit");

/** With no earlier timings, jest goes by file size. End-to-end files are short but slow, and must not start last. */
export default class SlowestFirst extends Sequencer {
  sort(tests) {
    return super.sort(tests).sort((a, b) => isUnit(a) - isUnit(b));
  }
}
