// Walking the queue, and answering the question that is on the screen. No other can be answered.
import { goTo, single } from "#viewer/control/browsing.js";
import { moveUnder, named, perform } from "#viewer/control/editing.js";
import { currentTree, currentWork, say, state, update } from "#viewer/control/state.js";
import { renameTo } from "#viewer/control/typing.js";
import { dismiss, fix, hasFix } from "#viewer/core/findings.js";
import * as questions from "#viewer/core/questions.js";

/** @param {Question | null | undefined} question */
export function isAsked(question) {
  return Boolean(question && state.asked && !questions.compareQuestions(question, state.asked));
}

/** The question that the panel shows, if any. */
export function shownQuestion() {
  const place = single();
  if (!place) return undefined;
  const open = questions
    .questionsAbout(currentTree(), [currentTree().get(place.id)])
    .filter(({ kind, parent }) => kind !== "link" || parent === place.parent);
  return open.find(isAsked) ?? open.at(0);
}

/** @param {Question} question */
export function ask(question) {
  update({ asked: question });
  // A proposed parent is judged by its children.
  goTo(question, question.kind === "proposal");
}

/** Where in the queue the review has got to. */
export const position = () =>
  state.asked ? questions.placeIn(currentWork().queue, state.asked) : 0;

/** Go on from where the review was left, whatever was done since. @param {1 | -1} step */
export function askNext(step) {
  const { queue } = currentWork();
  if (!queue.length) return;
  const at = position() + (step < 0 || isAsked(shownQuestion()) ? step : 0);
  if (at >= queue.length) say("That was the last. These are the ones that you passed over.");
  ask(queue.at(at % queue.length) ?? queue[0]);
}

/** For each kind of question, what A and D do: the button's word, and the history's. */
const VERBS = {
  link: [["Accept", "Accepted"]],
  top: [["Accept", "Accepted"]],
  proposal: [
    ["Accept", "Accepted"],
    ["Dissolve", "Dissolved"],
  ],
  merge: [
    ["Accept", "Accepted"],
    ["Separate", "Separated"],
  ],
  twin: [
    ["Merge", "Merged"],
    ["Keep apart", "Kept apart"],
  ],
  finding: [
    ["Fix", "Fixed a finding on"],
    ["Dismiss", "Dismissed a finding on"],
  ],
};

/** The words for A and D, where the question on the screen can be answered so. */
export function answers() {
  const question = shownQuestion();
  if (!question) return {};
  const [yes, no] = VERBS[question.kind].map(([word]) => word);
  return { yes: question.finding && !hasFix(question.finding) ? undefined : yes, no };
}

/** @param {boolean} yes */
export function answer(yes) {
  const question = shownQuestion();
  if (!question) return;
  const { id, parent, kind, finding } = question;
  const inTurn = isAsked(question);
  const done = perform(`${VERBS[kind][yes ? 0 : 1][1]} ${named([question])}`, (tree) => {
    if (yes) return [finding ? fix(tree, id, finding) : questions.accept(tree, question)];
    if (finding) dismiss(tree, id, finding);
    else questions.decline(tree, question);
    return [{ id, parent }];
  });
  if (done && inTurn) askNext(1);
}

/** What the keys 1 to 9 take: other names for a proposed parent, or else other parents.
 * @returns {{name?: string, other?: Alternative, take(): void}[]} */
export function choices() {
  const place = single();
  if (!place) return [];
  const tree = currentTree();
  if (shownQuestion()?.kind === "proposal") {
    const names = questions.otherNames(tree.get(place.id).concept);
    return names.map((name) => ({ name, take: () => renameTo(place, name) }));
  }
  const others = questions.alternatives(tree, place);
  return others.map((other) => ({ other, take: () => moveUnder([place], other.parent) }));
}

/** @param {Place} place @param {string} name */
export function separateSynonym(place, name) {
  perform(`Made “${name}” a concept of its own`, (tree) => {
    questions.separate(tree, place, [name]);
    return [place];
  });
}
