// The answers of `tensor tile`, and what the viewer's scripts share.

type Pair = [number, number];

interface Form {
  name: string;
  /** The tensor's axes that give the rows, the columns and the channels, or -1 for none. */
  axes: [number, number, number];
}

/** The arrays are in base64, by row, column and channel. */
interface TileAnswer {
  rows: number;
  columns: number;
  type: "uint8" | "float32" | "float64";
  /** The means, or for a line the lowest values. */
  cells: string;
  highs?: string;
  marks?: string;
  changed?: string;
  changed_count?: number;
}

interface OverviewAnswer {
  shape: number[];
  header: string;
  forms: Form[];
  form: string;
  at: number[];
  size: Pair;
  panels: number;
  /** The rows and columns of elements in a cell at each level. The last is the overview's. */
  steps: Pair[];
  tile_size: Pair;
  block_size: Pair;
  colouring: string;
  palette: string;
  range: Pair;
  is_clipped: boolean;
  is_pattern: boolean;
  is_speckled: boolean;
  histogram: number[];
  is_sampled: boolean;
  statistics: string;
  changes_error?: string;
  overview: TileAnswer;
}

/** The texts are separated by commas. Only floats have a brief form. */
interface ValuesAnswer {
  shape: [number, number, number];
  exact: string;
  brief?: string;
  /** These have two digits. Only a picture that is one block has them. */
  terse?: string;
}

/** One place in a picture. */
interface Cell {
  panel: number;
  row: number;
  column: number;
}

interface Theme {
  back: string;
  text: string;
  muted: string;
  edge: string;
  accent: string;
  code: string;
}

/** How values become colours. */
interface Look {
  colouring: string;
  range: Pair;
  theme: Theme;
}

/** What the user has chosen for one expression. It lasts from stop to stop. */
interface Choices {
  camera: Camera;
  at: number[];
  marksChanges: boolean;
  form?: Form;
  colouring?: string;
  range?: Pair;
  cursor?: Cell;
}

/** Draws one kind of picture. */
interface Painter {
  /** Tells the camera what it looks at. */
  frame(width: number, height: number): void;
  paint(context: CanvasRenderingContext2D, look: Look, cursor?: Cell): void;
  cellAt(x: number, y: number): Cell | undefined;
  /** Gives the middle of a cell in the camera's world. */
  placeOf(cell: Cell): Pair;
  /** Words for the status line. */
  remarks(): string[];
}

interface Backend {
  ask(expression: string, flags: string): Promise<any>;
  /** Only a saved page lacks some forms. */
  hasForm(name: string): boolean;
  /** A saved page is made from a copy, and keeps the header of the tensor itself here. */
  header?: string;
}

declare const acquireVsCodeApi: (() => { postMessage(message: object): void }) | undefined;
declare const DecompressionStream: new (format: string) => TransformStream;
