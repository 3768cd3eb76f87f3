// A taxonomy as JSON, as raytaxo/taxonomy.py defines it.

// biome-ignore lint/suspicious/noExplicitAny: metadata holds whatever a file or a model put there
type Metadata = Record<string, any>;

interface Wording {
  label?: string | null;
  definition?: string | null;
  synonyms?: string[];
}

interface Concept extends Wording {
  id: string;
  label: string;
  metadata?: Metadata;
  translations?: Record<string, Wording>;
}

interface Alternative {
  parent: string;
  confidence: number;
}

interface Edge {
  child: string;
  parent: string;
  confidence?: number | null;
  evidence?: Metadata[];
  alternatives?: Alternative[];
  metadata?: Metadata;
}

interface TaxonomyJson {
  format_version?: number;
  concepts: Concept[];
  edges: Edge[];
  metadata: Metadata;
}

// The same taxonomy while it is edited.

/** `rank` keeps the file's order through any edits and their undoing. */
interface Link extends Edge {
  rank: number;
}

/** All that is known of one concept. An edit replaces an entry, and never changes it. */
interface Entry {
  concept: Concept;
  rank: number;
  /** To its parents. The first is its home, where its children are shown. */
  links: Link[];
  /** The links that it has had, with their evidence, in case it is moved back. */
  former?: Link[];
  findings?: Finding[];
  /** Its id was made from its label and is in no file yet, so it may follow a new label. */
  coined?: boolean;
}

/** A concept under one of its parents, or at the top. */
interface Place {
  id: string;
  parent: string | null;
}

/** A command's effect, as [key, before, after]. Swapping the last two gives its inverse. */
interface Change {
  entries: [string, Entry | undefined, Entry | undefined][];
  notes: [string, unknown, unknown][];
}

/** Where the cursor and the review were. */
interface Bookmark {
  cursor: Place | null;
  asked: Question | null;
}

interface Step extends Change {
  title: string;
  from: Bookmark;
  to: Place | null;
}

/** Something that waits for a person's decision. The lowest `order` comes first. */
interface Question extends Place {
  kind: "twin" | "merge" | "proposal" | "finding" | "top" | "link";
  order: number;
  rank: number;
  doubtful: boolean;
  confidence?: number;
  finding?: Finding;
}

/** What there is to say about a piece of work without loading it. */
interface Heading {
  id: string;
  /** The file's name, without its extension. */
  name: string;
  format: string;
  /** A built taxonomy is in no file. An exported page names itself with a digest. */
  source: string;
  size: number;
  /** How many steps are in force. The rest were undone. */
  done: number;
  /** `done` when a file last held this work, or -1. */
  savedAt: number;
  /** What that file could not hold. */
  lost: string[];
  updated: number;
  /** Changes at each write, so that a tab can tell when another has written. */
  revision: string;
}

interface Finding {
  concept: string;
  kind: string;
  confidence: number;
  reason: string;
  fix: Metadata[];
  /** Its place in the audit's list. */
  rank: number;
}
