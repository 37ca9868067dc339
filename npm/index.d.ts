/** The flags of `mumt check`. */
export interface Options {
  only?: string | string[];
  groups?: number;
  /** Seconds, or text such as `"5m"`. */
  time?: number | string;
  seed?: number | bigint;
  jobs?: number;
}

/** The JSON report of `mumt check`. */
export interface Report {
  version: number;
  seed: number;
  relations: {
    name: string;
    status: "holds" | "violated" | "error" | "flaky" | "untested";
    groups: number;
    counterexample: { vars: Record<string, unknown> } | null;
    [key: string]: unknown;
  }[];
}

/**
 * Checks a spec's relations. If one does not hold and is no known failure, it rejects with an error whose message is
 * mumt's report, and whose `report` is the JSON one.
 */
export function check(spec: string | URL, options?: Options): Promise<Report>;
