/** Text that is being typed. `place` is what it renames or describes, or where a new one goes. */
interface Typing {
  kind: "label" | "definition" | "synonym" | "sibling" | "child" | "parent";
  place: Place | null;
  text: string;
}

/** The dialog that asks for a concept. */
interface Picking {
  title: string;
  /** Offered before anything is typed. */
  likely: string[];
  barred: Set<string>;
  choose(id: string): void;
  /** If the answer may be a concept that is not there yet. */
  create?(label: string): void;
  query: string;
  options: { id?: string; label: string }[];
  active: number;
}

interface Dragging {
  places: Place[];
  barred: Set<string>;
  /** The new parent: null for the top, undefined for nowhere. */
  target?: string | null;
  x: number;
  y: number;
}

interface Command {
  label: string;
  /** The first is the one that buttons show. */
  keys: string[];
  /** Its keys mean something else on a button, so they count only in the tree. */
  inTree?: boolean;
  /** It may run again while its key is held. */
  repeats?: boolean;
  enabled?(): unknown;
  run(): void;
}

/** All that the page shows is drawn from this. */
interface State {
  work: import("#viewer/core/work.js").Work | null;
  storage: "none" | "writing" | "written" | "failed";
  cursor: Place | null;
  marked: Map<string, Place>;
  opened: Set<string>;
  query: string;
  rows: import("#viewer/core/rows.js").Row[];
  scrollTop: number;
  height: number;
  /** How far the review has got. It may have been answered since. */
  asked: Question | null;
  message: { text: string; warning: boolean } | null;
  typing: Typing | null;
  picking: Picking | null;
  dragging: Dragging | null;
  helping: boolean;
  /** What a download would change, while the dialog that lists it is open. */
  changes: [string, string[]][] | null;
}
