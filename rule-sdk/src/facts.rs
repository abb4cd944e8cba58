//! What a change rule remembers about one file, as bytes that only that rule reads.

/// A value that [`ChangeRule::check_file`](crate::ChangeRule::check_file) can hand on to
/// `check_change`. Derive it; see [`macro@crate::Facts`].
///
/// Unsigned integers, `i32`, `i64`, `bool`, `String`, `Option`, `Vec`, `Box`, pairs, triples,
/// [`Span`](crate::Span) and [`Place`](crate::Place) have it.
pub trait Facts: Sized {
    #[doc(hidden)]
    fn write(&self, out: &mut Vec<u8>);

    #[doc(hidden)]
    fn read(input: &mut &[u8]) -> Self;
}

/// The host returns facts untouched, and only to the rule that wrote them.
pub fn corrupt() -> ! {
    panic!("these facts were not written by this rule")
}

impl Facts for u64 {
    fn write(&self, out: &mut Vec<u8>) {
        let mut rest = *self;
        while rest >= 0x80 {
            out.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        out.push(rest as u8);
    }

    fn read(input: &mut &[u8]) -> Self {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let byte = *input.split_off_first().unwrap_or_else(|| corrupt());
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                break;
            }
        }
        value
    }
}

macro_rules! through_u64 {
    ($($integer:ty),*) => {$(
        impl Facts for $integer {
            fn write(&self, out: &mut Vec<u8>) {
                (*self as u64).write(out);
            }

            fn read(input: &mut &[u8]) -> Self {
                u64::read(input) as Self
            }
        }
    )*};
}

through_u64!(u8, u16, u32, usize, i32, i64);

impl Facts for () {
    fn write(&self, _: &mut Vec<u8>) {}

    fn read(_: &mut &[u8]) -> Self {}
}

impl Facts for bool {
    fn write(&self, out: &mut Vec<u8>) {
        u64::from(*self).write(out);
    }

    fn read(input: &mut &[u8]) -> Self {
        u64::read(input) != 0
    }
}

impl Facts for String {
    fn write(&self, out: &mut Vec<u8>) {
        self.len().write(out);
        out.extend_from_slice(self.as_bytes());
    }

    fn read(input: &mut &[u8]) -> Self {
        let length = usize::read(input);
        let bytes = input.split_off(..length).unwrap_or_else(|| corrupt());
        str::from_utf8(bytes).unwrap_or_else(|_| corrupt()).into()
    }
}

impl<T: Facts> Facts for Option<T> {
    fn write(&self, out: &mut Vec<u8>) {
        self.is_some().write(out);
        if let Some(value) = self {
            value.write(out);
        }
    }

    fn read(input: &mut &[u8]) -> Self {
        bool::read(input).then(|| T::read(input))
    }
}

impl<T: Facts> Facts for Vec<T> {
    fn write(&self, out: &mut Vec<u8>) {
        self.len().write(out);
        for item in self {
            item.write(out);
        }
    }

    fn read(input: &mut &[u8]) -> Self {
        (0..usize::read(input)).map(|_| T::read(input)).collect()
    }
}

impl<T: Facts> Facts for Box<T> {
    fn write(&self, out: &mut Vec<u8>) {
        T::write(self, out);
    }

    fn read(input: &mut &[u8]) -> Self {
        Box::new(T::read(input))
    }
}

impl<A: Facts, B: Facts> Facts for (A, B) {
    fn write(&self, out: &mut Vec<u8>) {
        self.0.write(out);
        self.1.write(out);
    }

    fn read(input: &mut &[u8]) -> Self {
        (A::read(input), B::read(input))
    }
}

impl<A: Facts, B: Facts, C: Facts> Facts for (A, B, C) {
    fn write(&self, out: &mut Vec<u8>) {
        self.0.write(out);
        self.1.write(out);
        self.2.write(out);
    }

    fn read(input: &mut &[u8]) -> Self {
        (A::read(input), B::read(input), C::read(input))
    }
}
