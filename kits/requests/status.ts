/** The name of the status that a watch reports. It is apart from the schemas, which the page's first load leaves out. */
export const STATUS = "request";
