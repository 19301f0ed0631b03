/** Evaluates a clause, given which contexts are active. */
export type Condition = (holds: (context: string) => boolean) => boolean;

const MAX_CLAUSE_LENGTH = 200;

/** Parses a clause such as `stageFocus && !(editableFocus || drawerFocus)`, and throws if it is invalid. */
export function parseWhen(clause: string): Condition {
  if (clause.length > MAX_CLAUSE_LENGTH)
    throw new Error(`a condition can be up to ${MAX_CLAUSE_LENGTH} characters long`);
  const tokens = [...(clause.match(/&&|\|\||[\w.]+|\S/g) ?? [])];
  const take = (token: string): boolean => tokens[0] === token && tokens.shift() !== undefined;
  const fail = (wanted: string): never => {
    throw new Error(`the condition "${clause}" needs ${wanted} ${tokens[0] ? `before "${tokens[0]}"` : "at its end"}`);
  };
  const listOf = (operator: string, part: () => Condition): Condition[] => {
    const parts = [part()];
    while (take(operator)) parts.push(part());
    return parts;
  };
  function any(): Condition {
    const parts = listOf("||", () => {
      const needed = listOf("&&", one);
      return (holds) => needed.every((part) => part(holds));
    });
    return (holds) => parts.some((part) => part(holds));
  }
  function one(): Condition {
    if (take("!")) {
      const negated = one();
      return (holds) => !negated(holds);
    }
    if (take("(")) {
      const inner = any();
      return take(")") ? inner : fail('")"');
    }
    const [context = ""] = tokens;
    return /^[a-z]/i.test(context) && take(context) ? (holds) => holds(context) : fail("a name");
  }
  if (tokens.length === 0) return () => true;
  const whole = any();
  return tokens.length === 0 ? whole : fail("&& or ||");
}

export function whenClauseError(clause: string): string | undefined {
  try {
    parseWhen(clause);
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}
