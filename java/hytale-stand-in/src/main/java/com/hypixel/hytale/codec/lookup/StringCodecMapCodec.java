package com.hypixel.hytale.codec.lookup;

import com.hypixel.hytale.codec.Codec;

public abstract class StringCodecMapCodec<T, C extends Codec<? extends T>> {}
