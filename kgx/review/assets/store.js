// The decisions, held as rows of the decisions file by the key of their term or edge, and kept in the browser.

const STORAGE_KEY = `kgx-review:${data.id}`;
const LAST_REVIEW_HERE = `kgx-review-at:${location.pathname}`;

function readStorage(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null; // Storage is switched off, which the first save reports.
  }
}

const toCells = (row) => data.columns.map((name) => row[name] ?? "");
const fromCells = (cells) => Object.fromEntries(data.columns.map((name, index) => [name, cells[index] ?? ""]));
const toRows = (entries) => new Map(entries.map(([key, cells]) => [key, fromCells(cells)]));

const store = {
  rows: toRows(readStorage(STORAGE_KEY) ?? data.decided),
  history: [],
  isUnsaved: false,

  /** Sets rows by key, or removes them for undefined, as one step to undo. */
  change(changes, about) {
    this.history.push({ about, before: changes.map(([key]) => [key, this.rows.get(key)]) });
    this.apply(changes);
  },

  undo() {
    const step = this.history.pop();
    if (step) this.apply(step.before);
    return step;
  },

  apply(changes) {
    for (const [key, row] of changes) {
      if (row) this.rows.set(key, row);
      else this.rows.delete(key);
    }
    try {
      localStorage.setItem(STORAGE_KEY, JSON.stringify([...this.rows].map(([key, row]) => [key, toCells(row)])));
      localStorage.setItem(LAST_REVIEW_HERE, JSON.stringify(STORAGE_KEY));
      this.isUnsaved = false;
    } catch {
      this.isUnsaved = true;
    }
  },

  reload() {
    this.rows = toRows(readStorage(STORAGE_KEY) ?? data.decided);
    this.history = [];
  },

  /** The decisions of a page that this one was written over, until this one has its own. */
  leftBehind() {
    const entries = readStorage(STORAGE_KEY) ? null : readStorage(readStorage(LAST_REVIEW_HERE));
    return [...toRows(entries ?? [])].filter(([key]) => !this.rows.has(key));
  },

  /** Excel needs the byte-order mark to read UTF-8, and the apostrophe not to run a label as a formula. */
  toCsv() {
    const formula = new RegExp(`^${data.formula}`);
    const quoted = (cell) => (/[",;\t\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
    const line = (cells) => cells.map((cell) => quoted(formula.test(cell) ? `'${cell}` : cell)).join(",");
    const rows = [...this.rows.keys()].sort().map((key) => toCells(this.rows.get(key)));
    return `\ufeff${[data.columns, ...rows].map(line).join("\r\n")}\r\n`;
  },
};
