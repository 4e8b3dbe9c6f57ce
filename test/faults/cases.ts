import { FIXED_SUM, fixesSum, SUM, writesTest } from '../cli/sum.js';
import type { GitHub, Issue, Repository } from '../support/github/index.js';
import { VAGUE } from '../support/greeter.js';
import type { Answer, SeenRequest } from '../support/model-server.js';
import { call, calls, playing } from '../support/scripted-model.js';

const guessesWrong = calls(
  call('write_file', { path: 'sum.sh', content: FIXED_SUM.replace('+', '- 2 *') }),
  call('submit_fix', { cause: 'It subtracts too little.', title: 'Subtract more', change: 'It doubles.' }),
);

const FIXED = { triage: { kind: 'testable' }, result: /(Opened|Updated) #\d+/, pullRequests: 1 };
const STORIES = [
  { ...FIXED, turns: [writesTest, fixesSum], comments: 1 },
  { ...FIXED, turns: [writesTest, guessesWrong, fixesSum], comments: 2 },
  { ...FIXED, turns: [writesTest, fixesSum], comments: 1 },
  { triage: VAGUE, result: /What did you run\?/, pullRequests: 0, turns: [], comments: 1 },
];

const storyOf = (index: number) => STORIES[index % STORIES.length] as (typeof STORIES)[number];
const indexIn = ({ rawBody }: SeenRequest) => Number(/The sum is wrong, case (\d+)/.exec(rawBody)?.[1]);

/** It remembers nothing, so a call that is repeated after a crash gets the same answer. */
export function answer(request: SeenRequest): Answer | Promise<Answer> {
  const { turns, triage } = storyOf(indexIn(request));
  const turnsTaken = request.messages.filter(({ role }) => role === 'assistant').length;
  return playing(turns.slice(turnsTaken), triage)(request);
}

export function countRepeats(requests: readonly SeenRequest[]): number {
  const calls = requests.map((request) => [indexIn(request), request.tools, request.messages.length].join());
  return calls.length - new Set(calls).size;
}

/** The labelled issues of a trial, spread over three repositories of two installations. */
export class Cases {
  readonly opened: { repository: Repository; issue: Issue }[] = [];
  #begun = 0;

  static async on(github: GitHub, total: number): Promise<Cases> {
    const repositories = [];
    for (const [index, owner] of ['acme', 'globex', 'acme'].entries()) {
      repositories.push(await github.createRepository({ owner, name: `sum-${index}`, files: SUM }));
    }
    return new Cases(github, repositories, total);
  }

  private constructor(
    private readonly github: GitHub,
    private readonly repositories: readonly Repository[],
    readonly total: number,
  ) {}

  /** Does nothing once all are open. */
  async openNext(): Promise<void> {
    if (this.#begun === this.total) return;
    const index = this.#begun++;
    const repository = this.repositories[index % this.repositories.length] as Repository;
    const issue = await repository.openIssue({ title: `The sum is wrong, case ${index}`, body: '2 and 3 give -1.' });
    this.opened[index] = { repository, issue };
    const delivery = await issue.addLabel('patchpilot');
    // One that failed is for the App to recover.
    if (delivery.status === 200) await delivery.redeliver();
  }

  /** Issues on which the App has said its last word, right or wrong. */
  countAnswered(): number {
    return this.opened.filter(({ issue }) => this.#comments(issue).some((body) => body.includes('### PatchPilot:')))
      .length;
  }

  problems(): string[] {
    return this.opened.flatMap(({ repository, issue }, index) => {
      const story = storyOf(index);
      const comments = this.#comments(issue);
      const branch = new RegExp(`issue-${issue.number}(-\\d+)?$`);
      const pullRequests = repository.pullRequests().filter(({ head }) => branch.test(head)).length;
      const results = comments.filter((body) => story.result.test(body)).length;
      if (results === 1 && comments.length === story.comments && pullRequests === story.pullRequests) return [];
      return `${repository.name}#${issue.number} has ${pullRequests} pull requests and these comments: ${JSON.stringify(comments)}`;
    });
  }

  #comments(issue: Issue): string[] {
    return issue.comments().flatMap(({ author, body }) => (author === this.github.app.botLogin ? body : []));
  }
}
