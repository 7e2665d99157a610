// What render/html.cpp puts into the page.

interface Report {
  /** By node of the await graph. Plain functions are null. */
  nodes: (ChainNode | null)[];
  coroutines: Coroutine[];
  sources: [file: string, lines: [number: string, text: string][]][];
  skipped: { name: string; reason: string; kind: "unit" | "template" | "coroutine" }[];
  types: TypeCost[];
  /** Why the report may lack fixes, or "". */
  untried: string;
  tuning: Tuning | null;
  live: Live | null;
}

interface TypeCost {
  type: string;
  bytes: number;
  size: number;
  /** Indices into `coroutines`. */
  frames: number[];
  approximate: boolean;
  member: string;
}

interface ChainNode {
  label: string;
  size: number;
  approximate: boolean;
  allocates: boolean;
  peakText: string;
  /** Its index in `coroutines`, if it is listed. */
  listed?: number;
  worst: Call[];
}

interface Call {
  /** An index into `nodes`. */
  callee: number;
  /** "via get :12" */
  place: string;
  remark: string;
  bytes: number;
  alive: number;
  runs: boolean;
  /** Whether the callee's own worst path is part of this one. */
  whole: boolean;
  elided: boolean;
}

interface Coroutine {
  node: number;
  /** For links. It outlasts changes to the coroutine and to its neighbours. */
  id: string;
  name: string;
  label: string;
  file: string;
  line: number;
  endLine: number;
  toolchain: string;
  approximate: boolean;
  size: number;
  sizeClass: string;
  needed: number;
  /** A built file does not say what is needed. */
  explained: boolean;
  peak: number;
  peakText: string;
  allocations: number;
  liveBytes?: number;
  notes: string[];
  states: State[];
  occupants: Occupant[];
  others: Call[];
  unknown: string[];
  moreUnknown: boolean;
  chainNotes: string[];
  fixes: Fix[];
  advice: string[];
  stays: string[];
}

interface State {
  kind: "initial" | "await" | "yield" | "final";
  line: number;
  column: number;
}

interface Occupant {
  offset: number;
  size: number;
  name: string;
  cause: string;
  why: string;
  type?: string;
  /** In the coroutine's own text. */
  line?: number;
  /** Where it is declared, if that is elsewhere. */
  place?: string;
  needed?: number[];
  held?: number[];
  members?: { size: number; words: string }[];
}

interface Fix {
  /** "2088 B -> 40 B (verified)" */
  result: string;
  doubts: string[];
  title: string;
  safe: boolean;
  saves: number;
  command: string;
  hunks: { place: string; removed: string[]; added: string[] }[];
}

/** A coroutine in the results of another command. */
interface Mention {
  label: string;
  listed?: number;
}

interface Tuning {
  before: number;
  together: number;
  chosen: string[];
  experiments: {
    change: string;
    place: string;
    caveat: string;
    saves: number;
    allocations: number;
    frames: (Mention & { before: number; after: number })[];
  }[];
}

interface Live {
  notes: string[];
  /** 0 if the measurement does not say. */
  resident: number;
  frames: (Mention & {
    count: number;
    elided: number;
    size: number;
    heap: number;
    parked: { place: string; count: number }[];
  })[];
  stacks: {
    frames: Mention[];
    lines: number[];
    count: number;
    bytes: number;
    heap: { bytes: number; words: string }[];
  }[];
}

type Use = "needed" | "held" | "kept" | "free";
type Child = Node | string | false | null | undefined;
type Attributes = Record<string, string | number | boolean | undefined | ((event: never) => void)>;
