// What the page and its worker say to each other. The rows stay in the worker.

import type { FullReport, FullRow, Overview, Verdict } from 'toolgate/slim';
import type { Argument } from './arguments';
import type { Input } from './input';

export const PAGE_SIZE = 50;

export interface Job {
  id: number;
  module: WebAssembly.Module;
  input: Input;
  policy: string;
  /** The text that verdicts are compared with, if the policy has been edited since. */
  baseline?: string;
}

export interface Row extends Omit<FullRow, 'args'> {
  /** Its place among all the rows. */
  index: number;
  args: Argument[];
  /** It is a stop in a run that had been stopped before, so no count includes it. */
  isAfterStop?: boolean;
  /** It counts as a verdict that the edit changed. */
  isChange?: boolean;
}

export interface Filter {
  page: number;
  text: string;
  verdict?: Verdict;
  /** A rule, or the code of a decision that names none. */
  cause?: string;
  onlyChanged?: boolean;
  onlyDangerous?: boolean;
}

export interface Tally {
  verdict: Verdict;
  cause: string;
  count: number;
}

/** What the edit did to the verdicts. */
export interface Changes {
  stricter: number;
  looser: number;
  /** The calls that asked before it. */
  askedBefore: number;
}

export interface Summary {
  report: FullReport;
  overview: Overview;
  /** What was wrong with a file or a line, each with its place. */
  warnings: string[];
  /** The first groups of dangerous calls, each by the row of its example. */
  held: { row: Row; count: number }[];
  /** The most frequent first. */
  tallies: Tally[];
  /** There are none where the policy has not been edited. */
  changes?: Changes;
}

export interface Page {
  rows: Row[];
  first: number;
  matches: number;
}

export type ToWorker = { job: Job } | { filter: Filter } | { cancel: true };

export type FromWorker = { id: number } & (
  | { progress: number }
  | { summary: Summary }
  | { page: Page }
  | { problem: string }
);
