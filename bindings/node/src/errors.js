/**
 * The place in an input from which every byte counts as a value.
 * @typedef {{ kind: string, offset: number }} Hazard
 */

/** The JSON passes a limit, or breaks a rule. */
export class Refusal extends Error {
  name = "Refusal";

  /**
   * @param {{
   *   message: string,
   *   limit: "values" | "depth" | "bytes" | "string" | "number" | "members" | "name" | "rule",
   *   max: number,
   *   count: number,
   *   offset: number,
   *   hazard: Hazard | null,
   *   rule?: string,
   *   path?: string,
   * }} fields
   */
  constructor(fields) {
    super(fields.message);
    /** The limit's name, or "rule". */
    this.limit = fields.limit;
    /** The limit's value, or 0. */
    this.max = fields.max;
    /** The values up to and including the byte that passed it. */
    this.count = fields.count;
    /** That byte's offset; in a string, the offset in its UTF-8. */
    this.offset = fields.offset;
    /** The hazard that raised the count, if any. */
    this.hazard = fields.hazard;
    /** The rule that was broken, if any. */
    this.rule = fields.rule ?? null;
    /** The place of that, or of too many members or too long a name. */
    this.path = fields.path ?? null;
  }
}
