//! The sample repository: one change has landed on `main`, and others conflict with it.

use umpire_git::SampleBranch;

pub(super) const BASE: SampleBranch = SampleBranch {
    name: "base",
    author: "a1",
    message: "Start the shop",
    files: &[
        (
            "cart.py",
            "def total_price(items):\n    return sum(item.price for item in items)\n",
        ),
        ("payment.py", "RETRIES = 3\n"),
        ("shipping.py", "FREE_ABOVE = 50\nCARRIER = 'post'\n"),
        (".planning/roadmap.md", "- Cart\n"),
    ],
};

pub(super) const MAIN: SampleBranch = SampleBranch {
    name: "main",
    author: "a3",
    message: "Add coupons, and retry payments more often",
    files: &[
        (
            "cart.py",
            "def total_price(items):\n    return sum(item.price for item in items)\n\n\n\
             def discounted(price, coupon):\n    return price - coupon.amount\n",
        ),
        ("payment.py", "RETRIES = 5\n"),
        ("shipping.py", "FREE_ABOVE = 40\nCARRIER = 'post'\n"),
        (".planning/roadmap.md", "- Cart\n- Coupons\n"),
    ],
};

pub(super) const REQUESTS: [SampleBranch; 3] = [
    SampleBranch {
        name: "weights",
        author: "a7",
        message: "Add parcel weights",
        files: &[(
            "cart.py",
            "def total_price(items):\n    return sum(item.price for item in items)\n\n\n\
             def weight(parcel):\n    return parcel.grams / 1000\n",
        )],
    },
    SampleBranch {
        name: "fail-fast",
        author: "a8",
        message: "Try each payment only once",
        files: &[("payment.py", "RETRIES = 1\n")],
    },
    SampleBranch {
        name: "roadmap",
        author: "a9",
        message: "Plan gift cards",
        files: &[(".planning/roadmap.md", "- Cart\n- Gift cards\n")],
    },
];

/// A rule decides its first conflict, and its agent has to resolve the second.
pub(super) const HANDED_BACK: SampleBranch = SampleBranch {
    name: "tracking",
    author: "a7",
    message: "Ship by courier, and track parcels",
    files: &[
        (
            "cart.py",
            "def total_price(items):\n    return sum(item.price for item in items)\n\n\n\
             def tracking_code(parcel):\n    return parcel.code.upper()\n",
        ),
        ("shipping.py", "FREE_ABOVE = 50\nCARRIER = 'courier'\n"),
    ],
};

/// Three requests in one case, which the demo settles alike so that the ledger has a proposal.
pub(super) const SETTLED: [SampleBranch; 3] = [
    SampleBranch {
        name: "courier",
        author: "a2",
        message: "Ship by courier",
        files: &[("shipping.py", "FREE_ABOVE = 50\nCARRIER = 'courier'\n")],
    },
    SampleBranch {
        name: "rail",
        author: "a6",
        message: "Ship by rail",
        files: &[("shipping.py", "FREE_ABOVE = 50\nCARRIER = 'rail'\n")],
    },
    SampleBranch {
        name: "lockers",
        author: "a2",
        message: "Ship to lockers",
        files: &[("shipping.py", "FREE_ABOVE = 50\nCARRIER = 'locker'\n")],
    },
];

/// Work that is not yet in the queue. The first reshapes a function that the second tests.
pub(super) const UNDER_WAY: [SampleBranch; 2] = [
    SampleBranch {
        name: "currencies",
        author: "a4",
        message: "Price carts in any currency",
        files: &[(
            "cart.py",
            "def total_price(items, currency):\n    \
             return sum(item.price_in(currency) for item in items)\n",
        )],
    },
    SampleBranch {
        name: "cart-tests",
        author: "a5",
        message: "Test the cart",
        files: &[(
            "test_cart.py",
            "from cart import total_price\n\n\ndef test_an_empty_cart_is_free():\n    \
             assert total_price([]) == 0\n",
        )],
    },
];
