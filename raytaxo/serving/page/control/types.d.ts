interface FileFormat {
  name: string;
  title: string;
  extensions: string[];
  readable: boolean;
}

interface Table {
  sheets: string[];
  sheet: string | null;
  header: number;
  columns: { letter: string; heading: string; role: string | null; cells: string[] }[];
  roles: string[];
}

/** A file, and the sheet and columns that the user chose in it. */
interface Source {
  file: File;
  columns?: string;
  sheet?: string;
}

interface ReadTerm {
  term: string;
  definition: string | null;
  count: number;
}

/** The reply of /v1/files/preview. */
interface Preview {
  table: Table | null;
  problem: string | null;
  understood?: string;
  notes?: string[];
  format?: string;
  taxonomy?: TaxonomyJson;
  /** The spellings of each term, the commonest first. */
  terms?: ReadTerm[][];
}

/** Terms as typed or uploaded. `preview` is null while they are being read. */
interface TermList {
  text: string;
  upload: Source | null;
  preview: Preview | null;
  keepSpellingsApart: boolean;
}

/** A page or other part of an uploaded document. */
interface Passage {
  file: string;
  name: string;
  text: string;
}

/** All that is typed into the page's forms. It is kept in the browser too. */
interface Forms {
  terms: TermList;
  newTerms: TermList;
  mode: "build" | "organize";
  text: string;
  passages: Passage[];
  root: string;
  oneRoot: boolean;
  size: string;
  depth: string;
  width: string;
  language: string;
  inner: boolean;
  propose: boolean;
}

interface State {
  forms: Forms;
  recent: Heading[];
  advisor: string | null;
  /** Work that the user waits for, or the reason why it failed. */
  job: {
    title: string;
    cancel(): void;
    status?: string;
    done?: number;
    total?: number;
    error?: string;
  } | null;
  keyRequest: { refused: boolean; answer(key: string | null): void } | null;
  /** The table whose sheets and columns are shown. */
  choosing: { source: Source; terms: boolean; preview: Preview; answer(use: boolean): void } | null;
  adding: boolean;
  /** The file that Download would give. It has neither `lost` nor `problem` while it is made. */
  offer: {
    format: FileFormat;
    file: Promise<Blob | null>;
    lost?: string[];
    problem?: string;
  } | null;
}

interface Heading {
  /** How the file was read, which is how to write it back. */
  opened?: Omit<Source, "file"> & { format: string; extension: string };
  /** Of the last download, so that opening that file brings back what it could not hold. */
  digest?: string;
}
