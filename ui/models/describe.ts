import type { Offering } from "../../machines/client/models/offerings.ts";
import { formatCount } from "../format.ts";

/** Some dates name no day, and none a time zone. */
const MONTH = new Intl.DateTimeFormat(undefined, { month: "short", year: "numeric", timeZone: "UTC" });

const dollars = (amount: number): string =>
  `$${Number.isInteger(amount) ? amount : amount.toFixed(3).replace(/0$/, "")}`;

export function priceOf({ price }: Offering): string | undefined {
  return price && price.input + price.output > 0
    ? `${dollars(price.input)} in, ${dollars(price.output)} out`
    : undefined;
}

/** Age, context, billing and price, in one line. */
export function detailsOf(offering: Offering): string {
  const { model, providerName, ownPrice } = offering;
  const price = priceOf(offering);
  const rate = price ? `${price} per million tokens${ownPrice ? " (your price)" : ""}` : "no price listed";
  const billing = model.subscription ? `included in your subscription${price ? `; API price: ${rate}` : ""}` : rate;
  const context = model.contextWindow > 0 ? `${formatCount(model.contextWindow)} context` : [];
  const released = model.releasedAt === undefined ? [] : MONTH.format(model.releasedAt);
  return [providerName, released, context, billing].flat().join(" · ");
}
