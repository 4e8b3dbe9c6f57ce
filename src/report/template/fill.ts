import { blocks } from '../markdown.js';
import type { ChecklistItem, Section } from './parse.js';

/** What we have to say, in the order in which it is said. */
const TOPICS = ['cause', 'change', 'proof', 'link'] as const;
type Topic = (typeof TOPICS)[number];
export type Answers = Record<Topic, string>;

const SUMMARY = /summary|descri|overview|\babout\b|purpose|details/i;
/** The titles that ask for each topic, the surest first. */
const ASKED_BY: Record<Topic, readonly RegExp[]> = {
  cause: [
    /\bcause|\bwhy\b|motivation|rationale|\breason|problem|(current|old) behaviou?r|describe the (bug|issue)/i,
    SUMMARY,
    /background|context/i,
  ],
  change: [
    /solution|approach|implement|new behaviou?r|^\W*(what|how|(the )?fix)\W*$|what .*\b(do|does)\b(?!.*\b(fix|solve|close))/i,
    /^(?!.*\bwhy\b).*\bchange[sd]?\b/i,
    SUMMARY,
  ],
  proof: [/\btest(s|ed|ing)?\b|verif|\bproof|evidence|validat|\bQA\b/i],
  link: [/^(?!.*descri).*\b(issues?|tickets?)\b|^\W*(closes|fixes|resolves)\b/i, /\brelated\b|\breferences?\b/i],
};
/** These ask for a choice, or for something that we do not have, whatever other words they use. */
const ASKS_FOR_OTHER_THINGS =
  /\b(types?|kinds?) of\b|\btype\W*$|check ?list|breaking|screenshot|release.note|change.?log|user.facing|documentation|\bdocs\b|licen[cs]|legal|\bAI\b|additional/i;
const STATEMENT =
  /\b(I|we) (hereby |have |am )?(agree|accept|certify|confirm|declare|read|signed)|\bby (submitting|contributing|opening)/i;

/** The template's headings and checklists, with each answer under the heading that asks for it. No answer is left out. */
export function fillTemplate(
  template: readonly Section[],
  answers: Answers,
  isTrue: (item: string) => boolean,
): string {
  // Above a checklist, a statement is only as true as the boxes that are ticked.
  const sections = template.filter(({ words, checklist }) => checklist.length > 0 || !STATEMENT.test(words));
  const places = placesIn(sections);
  const filled = sections.map((section) => {
    const topics = TOPICS.filter((topic) => places[topic] === section);
    const content = blocks(...topics.map((topic) => answers[topic]), checklistOf(section.checklist, isTrue));
    return blocks((content || section.kind === 'heading') && section.markdown, content);
  });
  return blocks(...filled);
}

/** What no heading asks for joins its nearest relative, or else opens the body. */
function placesIn(sections: readonly Section[]): Record<Topic, Section | undefined> {
  const [cause, change, proof, link] = TOPICS.map((topic) => askingFor(topic, sections));
  const changePlace = change ?? cause ?? sections[0];
  const causePlace = cause ?? changePlace;
  const later = sections.findLast((section) => section === causePlace || section === changePlace);
  return { cause: causePlace, change: changePlace, proof: proof ?? later, link: link ?? later };
}

function askingFor(topic: Topic, sections: readonly Section[]): Section | undefined {
  const isAboutTests = ({ words }: Section) => ASKED_BY.proof.some((title) => title.test(words));
  const open = sections.filter(
    (section) =>
      !ASKS_FOR_OTHER_THINGS.test(section.words) &&
      (topic === 'proof' || !isAboutTests(section)) &&
      (section.kind === 'heading' || section.checklist.length === 0),
  );
  const asking = ASKED_BY[topic].flatMap((title) => open.filter(({ words }) => title.test(words)));
  return asking.find(({ kind }) => kind === 'heading') ?? asking[0];
}

function checklistOf(items: readonly ChecklistItem[], isTrue: (item: string) => boolean): string {
  // An item can be only one level below the one before it; further in, it would turn into code.
  let level = -1;
  const outermost = Math.min(...items.map(({ depth }) => depth));
  const lines = items.map(({ depth, words, markdown }) => {
    level = Math.min(level + 1, depth - outermost);
    return `${'  '.repeat(level)}- [${isTrue(words) ? 'x' : ' '}] ${markdown}`;
  });
  return lines.join('\n');
}
