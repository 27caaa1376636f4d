// What the page and its worker say to each other. The rows stay in the worker.

import type { TraceReport, TraceRow, Verdict } from 'toolgate/slim';

export const PAGE_SIZE = 50;

export interface Job {
  id: number;
  module: WebAssembly.Module;
  files: File[];
  policy: string;
  /** The text that verdicts are compared with, if the policy has been edited since. */
  baseline?: string;
}

export interface Filter {
  page: number;
  text: string;
  verdict?: Verdict;
  /** A rule, or the code of a decision that names none. */
  cause?: string;
  onlyChanged?: boolean;
}

export interface Tally {
  verdict: Verdict;
  cause: string;
  count: number;
}

export interface Summary {
  report: TraceReport;
  /** The most frequent first. */
  tallies: Tally[];
  changed: number;
}

export interface Page {
  rows: TraceRow[];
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
