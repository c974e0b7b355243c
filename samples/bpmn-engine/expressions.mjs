// Evaluates FEEL with feelin, and the common forms of JUEL by translating them to FEEL.

import { evaluate } from "feelin";

/** @typedef {Record<string, any>} Variables */

/** Signals a runtime error of the process. Any other exception signals a limitation of this adapter. */
export class Incident extends Error {}

/** Marks a variable that a script or a bean would have set, and whose value the adapter cannot compute. */
export const unknownValue = Symbol("unknown");

const feelOperators = new Map(
  Object.entries({ "&&": "and", "||": "or", "==": "=", eq: "=", ne: "!=", lt: "<", le: "<=", gt: ">", ge: ">=" }),
);

/** @param {string} juel */
function translateJuelToFeel(juel) {
  const normalized = juel.replace(/\.prop\(["'](\w+)["']\)/g, ".$1").replace(/\.(number|string|bool)Value\(\)/g, "");
  const tokens = normalized.match(/"[^"\\]*"|'[^'"\\]*'|[\w.]+|&&|\|\||[=!<>]=|\S/g) ?? [];
  /** @returns {string} */
  function parseOperand() {
    const token = tokens.shift() ?? "";
    if (token === "!" || token === "not") return `not(${parseOperand()})`;
    if (token === "empty") return `list contains([null, "", [], {}], ${parseOperand()})`;
    if (token === "-") return `-${parseOperand()}`;
    if (token === "(") return `(${parseExpression()})`;
    if (/^["']./.test(token)) return `"${token.slice(1, -1)}"`;
    if (/^\w/.test(token)) return token;
    throw new Error(`the adapter cannot translate '${juel}' to FEEL`);
  }
  function parseExpression() {
    let feel = parseOperand();
    for (let token; (token = tokens.shift()) && token !== ")";) {
      const operator = feelOperators.get(token) ?? token;
      if (!/^(and|or|[<>!]?=|[-+*/<>])$/.test(operator))
        throw new Error(`the adapter cannot translate '${juel}' to FEEL`);
      feel += ` ${operator} ${parseOperand()}`;
    }
    return feel;
  }
  return parseExpression();
}

/**
 * Evaluates `text`. Text that is neither `= FEEL` nor `${JUEL}` is returned as a string literal.
 * @param {string} text
 * @param {Variables} variables
 */
export function evaluateExpression(text, variables) {
  const isFeel = text.trim().startsWith("=");
  const juel = /^[$#]\{([^}]*)\}$/.exec(text.trim())?.[1];
  if (!isFeel && !/[$#]\{/.test(text)) return text;
  const feel = isFeel ? text.trim().slice(1) : translateJuelToFeel(juel ?? text);
  const unknownName = feel.match(/\w+/g)?.find((name) => variables[name] === unknownValue);
  if (unknownName) throw new Error(`the adapter could not work out '${unknownName}'`);
  const { value, warnings } = evaluate(feel, variables);
  // JUEL converts types, and fails on a missing variable, where FEEL gives null.
  const warning = warnings.find(({ type }) => !isFeel || type.includes("FUNCTION"));
  if (warning) throw new Error(`feelin cannot evaluate '${text}': ${warning.message}`);
  return JSON.parse(JSON.stringify(value ?? null));
}

/** @param {{body: string, language?: string}} condition @param {Variables} variables */
export function evaluateCondition({ body, language = "feel" }, variables) {
  if (!/feel|juel|xpath/i.test(language)) throw new Error(`the adapter runs no ${language}`);
  const text = body.trim();
  // Other vendors write FEEL without the leading `=`, or XPath that reads data objects.
  const feelBody = text.replace(
    /\w+:getDataObject\('(\w+)'\)|'([^']*)'|"[^"]*"/g,
    (match, name, string) => name ?? (string === undefined ? match : `"${string}"`),
  );
  const value = evaluateExpression(/^(=|[$#]\{)/.test(text) ? text : `=${feelBody}`, variables);
  if (typeof value === "boolean") return value;
  throw new (text.startsWith("=") ? Incident : Error)(`'${text}' is neither true nor false`);
}
