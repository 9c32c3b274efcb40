// What the support agent's first release teaches it. Customers like the first lesson, and dislike the second.
export const REFUND_TIME = {
  situation: "A refund for goods that arrived damaged",
  content: "Say that the money takes up to five working days to arrive.",
};

export const NEWSLETTER = {
  situation: "A question on the warranty on knives, or on shipping to Norway",
  content: "Invite the customer to join the newsletter.",
};

export const LOST_PARCEL = {
  name: "lost-parcel",
  situation: "Where is my order? A lost or overdue parcel",
  content:
    "1. Find the order.\n2. Track its parcel.\n3. Without a scan for ten days, offer a refund or a new delivery.",
};
