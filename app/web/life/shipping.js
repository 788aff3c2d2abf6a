// The tree in other forms: files to download, and SQL to copy.

import { send } from "../kit/api.js";
import { curlFor } from "../kit/curl.js";
import { html } from "../kit/dom.js";
import { shortened } from "../kit/format.js";
import { className, meaningOfTrue, outcomeOf } from "../kit/outcomes.js";
import { askedResult, liveResult } from "../kit/result.js";
import {
  button,
  card,
  copyButton,
  download,
  field,
  hint,
  option,
  row,
  saveFile,
  select,
  smallButton,
} from "../kit/widgets.js";
import { isScorecard } from "../tree/summary.js";

const FORMS = [
  { label: "Report", route: "report", suffix: "html" },
  { label: "Rules", route: "text", suffix: "txt" },
  { label: "SVG", route: "image?format=svg", suffix: "svg" },
  { label: "PNG", route: "image?format=png", suffix: "png" },
  { label: "PDF", route: "image?format=pdf", suffix: "pdf" },
  { label: "ONNX", route: "onnx", suffix: "onnx" },
  { label: "Export", route: "export", suffix: "json" },
];
const DIALECTS = {
  postgresql: "PostgreSQL",
  sqlite: "SQLite",
  duckdb: "DuckDB",
  mysql: "MySQL or MariaDB",
  spark: "Spark",
  bigquery: "BigQuery",
  snowflake: "Snowflake",
};
const COLUMNS = { true: "the table as it was sent", false: "clean numbers and ready-made parts" };
const CARD_AS_CSV = { label: "Scorecard as CSV", route: "scorecard?format=csv", suffix: "csv" };
const LONGEST_SQL_SHOWN = 4000;

/** A tree is often named for its table, whose own file must not be overwritten. */
const fileName = (tree, suffix) => `${tree.name || tree.id}-tree.${suffix}`.replace(/[/\\]/g, "-");

export function downloadsCard(tree) {
  let wanted;
  const saved = askedResult({
    request: () => wanted,
    show: async (call, signal) => {
      await download(call, signal);
      return curlFor(call);
    },
  });
  const buttonFor = ({ label, route, suffix }) =>
    button(label, () => {
      wanted = { path: `trees/${tree.id}/${route}`, saveAs: fileName(tree, suffix) };
      saved.run();
    });
  return card(
    "Take it with you",
    hint(
      "One report to send or print, its rules as text, a picture, an ONNX model for any program, or the whole tree for another server.",
    ),
    row(FORMS.map(buttonFor), isScorecard(tree) && buttonFor(CARD_AS_CSV)),
    saved,
  );
}

export function sqlCard(tree) {
  const outputs = [
    { text: "the prediction", query: { output: "prediction" } },
    ...(tree.options.scale ? [{ text: "the score in points", query: { output: "score" } }] : []),
    { text: "the leaf's number", query: { output: "leaf_id" } },
    ...(tree.classes ?? []).map((label) => ({
      text: `the chance of ${className(outcomeOf(tree), label)}`,
      query: { output: "probability", class: label },
    })),
  ];
  const output = html(
    "select",
    null,
    outputs.map(({ text }, index) => option(index, text)),
  );
  const dialect = select(DIALECTS);
  const columns = select(COLUMNS);
  const query = () => ({ ...outputs[output.value].query, dialect: dialect.value, raw: columns.value });
  const sql = liveResult({
    request: () => ({
      path: `trees/${tree.id}/sql?${new URLSearchParams(query())}`,
      saveAs: fileName(tree, "sql"),
    }),
    show: async (call, signal) => {
      const { body } = await send(call, signal);
      const text = await body.text();
      const save = () => saveFile(body, call.saveAs);
      return [
        html("pre", { class: "long", tabindex: 0 }, shortened(text, LONGEST_SQL_SHOWN)),
        row(copyButton("Copy SQL", text), smallButton("Download SQL", save)),
        curlFor(call),
      ];
    },
  });
  sql.id = "sql";
  return card(
    "In a database",
    row(field("Gives", output), field("Database", dialect), field("Takes", columns)),
    hint(
      meaningOfTrue(tree),
      "On the table as it was sent, it reads units and makes parts itself, and stops at a cell that it can't read. On clean columns, its first lines say what each must hold.",
    ),
    sql,
  );
}
