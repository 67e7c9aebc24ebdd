package com.hypixel.hytale.codec.lookup;

import com.hypixel.hytale.codec.builder.BuilderCodec;

public class BuilderCodecMapCodec<T> extends StringCodecMapCodec<T, BuilderCodec<? extends T>> {}
