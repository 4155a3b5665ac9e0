//! Lets the type of a value choose what is done with it, where traits would overlap.

/// A call on `&&&&Tell` finds the method of the first of these traits that fits the type.
macro_rules! ways {
    ($($trait:ident::$method:ident for $receiver:ty => $way:ident[$($bounds:tt)*] $from:ty => $to:ty, |$value:ident| $result:expr;)*) => {$(
        pub struct $way;

        pub trait $trait {
            fn $method(&self) -> $way {
                $way
            }
        }

        impl<$($bounds)*> $trait for $receiver {}

        impl $way {
            #[track_caller]
            pub fn apply<$($bounds)*>(self, $value: $from) -> $to {
                $result
            }
        }
    )*};
}
